/* Engine Bay's plugin interface, version 1. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Generated from the enginebay-api crate: change that, not this.
 *
 * A plugin is a shared library that defines enginebay_plugin_entry, declared at the end of this file. The host
 * owns the world. Each tick it sends a batch of changes, asks for a step, and reads the result.
 * Units are metres, kilograms, seconds and radians. Every struct is frozen: the interface grows only by named
 * extension tables and by new feature names. */

#ifndef ENGINEBAY_H
#define ENGINEBAY_H

#include <stddef.h>
#include <stdint.h>

// The most cells that an engine reports of its broad phase.
#define EB_MAX_CELLS 20000

// The most vertices that a polygon has.
#define EB_MAX_VERTICES 8

// The least cosine of the angle between a shape's `one_way` and the normal of a contact that it holds: 60 degrees.
#define EB_ONE_WAY_COSINE 0.5

// The version of this interface. A host loads plugins of the same version, whatever their age.
#define EB_ABI_VERSION 1

// How a call ended. After anything but OK or UNSUPPORTED from an optional call, the host calls nothing on
// that engine except `destroy`. A value that is not listed counts as ERROR.
typedef uint32_t EbStatus;
// The call did its work.
#define EbStatus_OK 0
// The call failed.
#define EbStatus_ERROR 1
// Something that the engine needs is missing from this machine: a library, a program, a CPU feature.
#define EbStatus_UNAVAILABLE 2
// Something that the engine loads failed its integrity check.
#define EbStatus_UNTRUSTED 3
// The engine does not do what was asked.
#define EbStatus_UNSUPPORTED 4
// The engine broke down: a caught panic or exception, or the death of a process that it started.
#define EbStatus_CRASHED 5

// How well an engine has a feature.
typedef uint32_t EbSupport;
// Not at all, like every feature that is not listed.
#define EbSupport_ABSENT 0
// With differences, which the note explains.
#define EbSupport_APPROXIMATED 1
// As this interface defines it.
#define EbSupport_NATIVE 2

// What an engine claims about one feature.
typedef struct {
  // The feature's name, such as "revolute.limit". The host ignores names that it does not know.
  const char *feature;
  // How well the engine has it.
  EbSupport support;
  // What the engine calls it.
  const char *term;
  // How it differs; may be null.
  const char *note;
} EbClaim;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbClaim *items;
  // How many items there are.
  size_t count;
} EbSlice_Claim;

// A row of the mapping table that is not a feature: "world", "body", "step", "teardown" and the like.
typedef struct {
  // The host's word.
  const char *name;
  // The engine's word.
  const char *term;
} EbConcept;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbConcept *items;
  // How many items there are.
  size_t count;
} EbSlice_Concept;

// What values a setting takes.
typedef uint32_t EbSettingKind;
// A whole number from `min` to `max`.
#define EbSettingKind_INTEGER 0
// Any number from `min` to `max`.
#define EbSettingKind_REAL 1
// One of `choices`; its value is the index.
#define EbSettingKind_CHOICE 2

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const char *const *items;
  // How many items there are.
  size_t count;
} EbSlice_Text;

// Something that the user may tune. The host parses and checks the values.
typedef struct {
  // The key, in lower case with underscores.
  const char *name;
  // One line on what it does.
  const char *help;
  // What values it takes.
  EbSettingKind kind;
  // Its value when the user gives none.
  double default_value;
  // The least number.
  double min;
  // The greatest number.
  double max;
  // The words to choose from.
  EbSlice_Text choices;
} EbSetting;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbSetting *items;
  // How many items there are.
  size_t count;
} EbSlice_Setting;

// Who an engine is and what it can do. All that it points at lives as long as the library.
typedef struct {
  // The name to show, such as "Box2D".
  const char *name;
  // The engine's own version.
  const char *version;
  // One line about it; may be null.
  const char *summary;
  // The features that it has.
  EbSlice_Claim claims;
  // The rest of its mapping table.
  EbSlice_Concept concepts;
  // What the user may tune.
  EbSlice_Setting settings;
} EbDescription;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const double *items;
  // How many items there are.
  size_t count;
} EbSlice_f64;

// How to set an engine up.
typedef struct {
  // The folder of the plugin's file. The code itself may be running from a private copy elsewhere.
  const char *folder;
  // How many threads a step may use, the calling one included; at least 1.
  uint32_t threads;
  // A value for each of the description's settings, in their order.
  EbSlice_f64 settings;
} EbConfig;

// A point or a direction.
typedef struct {
  // Along the first axis.
  float x;
  // Along the second axis. A positive angle turns +x toward +y.
  float y;
} EbVec2;

// Zero is false; anything else is true.
typedef uint32_t EbFlag;
// False.
#define EbFlag_OFF 0
// True.
#define EbFlag_ON 1

// What holds for the whole world.
typedef struct {
  // Metres a second squared. There is no up direction but this.
  EbVec2 gravity;
  // Metres a second: a slower approach does not bounce.
  float bounce_threshold;
  // Whether resting bodies may fall asleep. The batch that turns it off, or changes gravity, wakes them all.
  EbFlag sleep;
  // Whether fast bodies must be kept from passing through static ones.
  EbFlag continuous;
  // Whether the host reads `touches`. It is the same in every batch that one engine gets.
  EbFlag touches;
} EbWorldSettings;

// Names a joint, as a body's id names a body. Joints have indices of their own.
typedef struct {
  // The slot.
  uint32_t index;
  // Which use of the slot this is, from 1.
  uint32_t generation;
} EbJointId;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbJointId *items;
  // How many items there are.
  size_t count;
} EbSlice_JointId;

// Names a body. The host assigns ids and keeps indices dense, so an engine can index an array with them. An
// index is used again, with a higher generation, after its body is removed. Generations start at 1.
typedef struct {
  // The slot.
  uint32_t index;
  // Which use of the slot this is. Zero names no body: in a joint, that is the fixed world.
  uint32_t generation;
} EbBodyId;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbBodyId *items;
  // How many items there are.
  size_t count;
} EbSlice_BodyId;

// Where a body is and how it moves. A body's origin is its centre of mass.
typedef struct {
  // Whose state this is.
  EbBodyId id;
  // Metres.
  EbVec2 position;
  // Radians. The host sends it unwrapped; an engine may report it with any number of whole turns added.
  float angle;
  // Metres a second.
  EbVec2 velocity;
  // Radians a second.
  float spin;
  // A sleeping body has no velocity and stays put until something wakes it. Off for static bodies.
  EbFlag asleep;
} EbBodyState;

// What moves a body.
typedef uint32_t EbBodyKind;
// Nothing: it stays where the host puts it.
#define EbBodyKind_STATIC 0
// Its own velocity, which nothing but the host changes.
#define EbBodyKind_KINEMATIC 1
// Gravity, pushes, contacts and joints.
#define EbBodyKind_DYNAMIC 2

// What a body is, apart from its shapes and its state.
typedef struct {
  // What moves it.
  EbBodyKind kind;
  // A disabled body keeps its id and shapes but neither moves nor collides. It has no joints.
  EbFlag enabled;
  // Kilograms; positive for a dynamic body. Impose it: the shapes carry no density.
  float mass;
  // About the origin, in kg m²; positive for a dynamic body, even when its rotation is fixed.
  float inertia;
  // Per second: left alone, the velocity decays as exp(-damping t).
  float linear_damping;
  // Per second, likewise for the spin.
  float angular_damping;
  // Multiplies the world's gravity.
  float gravity_scale;
  // Nothing turns the body. Its spin is zero, in the states that the host sends too.
  EbFlag fixed_rotation;
  // Continuous collision also holds against moving bodies that are not bullets themselves.
  EbFlag bullet;
  // Whether it may fall asleep, if the world allows sleep.
  EbFlag can_sleep;
} EbBodyProperties;

// A new body.
typedef struct {
  // Its id and first state.
  EbBodyState state;
  // Its kind, mass and so on.
  EbBodyProperties properties;
  // Where its shapes start in the batch's `shapes`.
  uint32_t first_shape;
  // How many shapes it has, which may be none. They stay with it for life.
  uint32_t shape_count;
} EbBodyDef;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbBodyDef *items;
  // How many items there are.
  size_t count;
} EbSlice_BodyDef;

// Names a shape, as a body's id names a body. Shapes have indices of their own.
typedef struct {
  // The slot.
  uint32_t index;
  // Which use of the slot this is, from 1.
  uint32_t generation;
} EbShapeId;

// How to read a shape's vertices.
typedef uint32_t EbShapeKind;
// One vertex, the centre, and a radius.
#define EbShapeKind_CIRCLE 0
// Two vertices, the centres of its ends, and a radius.
#define EbShapeKind_CAPSULE 1
// Two vertices and no radius; solid from both sides. In a chain, `vertices[2]` is the point before the
// first vertex and `vertices[3]` the point after the second; a free end repeats its own vertex there.
// What slides from one segment of a chain onto the next does not catch on their corner.
// Two segments collide as any two shapes do. An engine in which they do not claims `segment` as approximated.
#define EbShapeKind_SEGMENT 2
// Three or more vertices, strictly convex, in the order of rising angle. A radius rounds it outward.
#define EbShapeKind_POLYGON 3

// How a shape meets others. Two shapes meet if each one's category is in the other's mask, they share no
// non-zero group, and no joint between their bodies forbids it.
typedef struct {
  // Coulomb coefficient. A pair uses the geometric mean of its two.
  float friction;
  // The share of the approach speed given back. A pair uses the greater of its two.
  float restitution;
  // The bits that this shape is.
  uint32_t category;
  // The bits that it meets.
  uint32_t mask;
  // Shapes that share a non-zero group never meet.
  uint32_t group;
} EbSurface;

// A new shape, in its body's frame.
typedef struct {
  // Its id.
  EbShapeId id;
  // How to read the vertices.
  EbShapeKind kind;
  // How many of the vertices outline it.
  uint32_t vertex_count;
  // Metres from the body's origin.
  EbVec2 vertices[EB_MAX_VERTICES];
  // Metres: the shape is everything within this distance of the vertices' hull.
  float radius;
  // Its material and filter.
  EbSurface surface;
  // A sensor pushes nothing. It reports the solid shapes that overlap it, if either body is dynamic.
  EbFlag sensor;
} EbShapeDef;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbShapeDef *items;
  // How many items there are.
  size_t count;
} EbSlice_ShapeDef;

// A change to a living body. Both halves are always current, so an engine may ignore the flags and take
// everything. A change wakes the body and the sleepers that touched it: only a new body can arrive asleep.
typedef struct {
  // Its id and state. A new position is a teleport: nothing is hit on the way.
  EbBodyState state;
  // Its properties, which are applied before the state.
  EbBodyProperties properties;
  // Whether the host has set the state. Always on when the kind changes or the body is enabled.
  EbFlag state_changed;
  // Whether any property differs.
  EbFlag properties_changed;
} EbBodyChange;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbBodyChange *items;
  // How many items there are.
  size_t count;
} EbSlice_BodyChange;

// A new surface for a living shape. It wakes the shape's body and the sleepers that touch it.
typedef struct {
  // Which shape.
  EbShapeId id;
  // Its material and filter from now on, for present contacts too.
  EbSurface surface;
} EbShapeChange;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbShapeChange *items;
  // How many items there are.
  size_t count;
} EbSlice_ShapeChange;

// What a joint holds, and what its coordinate is. The joint's *angle* is
// `(b.angle + frame_b.angle) - (a.angle + frame_a.angle)`. Its *axis* is the x axis of frame `a`.
typedef uint32_t EbJointKind;
// The coordinate is the distance between the anchors. With no limit, spring or motor it is held at
// `length` (a rod); with any of them it is free but for them.
#define EbJointKind_DISTANCE 0
// The anchors coincide. The coordinate is the angle. The host centres the limits on zero by turning frame `a`,
// and moves the spring's target with them, so an engine uses both as they are given.
#define EbJointKind_REVOLUTE 1
// Anchor `b` stays on the axis, and the angle at zero. The coordinate is the way along the axis.
#define EbJointKind_PRISMATIC 2
// The anchors coincide, and the angle is held at zero, or sprung toward it. No limit and no motor.
#define EbJointKind_WELD 3
// Anchor `b` stays on the axis. The limit and the spring act along the axis; the motor turns the angle.
#define EbJointKind_WHEEL 4
// The coordinate of one hinge or slider plus `ratio` times that of another stays the same. It acts on the
// bodies of those two joints. Its own `a` and `b` are the moving body of each, for `collide` and for sleep. Its
// reaction is what it puts on the first coordinate. This and the kinds below have a `JointSupplement`, and no
// limit, spring or motor.
#define EbJointKind_GEAR 5
// The distance from anchor `a` to `ground_a` plus `ratio` times that from anchor `b` to `ground_b` is at most
// `rope`. Its reaction is the tension on `a`'s side.
#define EbJointKind_PULLEY 6
// Drives frame `b` to `target`, and holds it there against any load up to `max_force` and `max_torque`.
#define EbJointKind_MOTOR 7
// Resists all motion of `b` relative to `a`, at anchor `b`, with up to `max_force` and `max_torque`.
#define EbJointKind_FRICTION 8

// Where a joint is fixed to a body, in that body's frame. It never depends on the present pose.
typedef struct {
  // Metres from the body's origin.
  EbVec2 anchor;
  // Radians from the body's x axis.
  float angle;
} EbJointFrame;

// Bounds on a joint's coordinate, in metres or radians.
typedef struct {
  // Whether the joint has one.
  EbFlag enabled;
  // The least value.
  float low;
  // The greatest value, not below `low`.
  float high;
} EbLimit;

// A spring on a joint's coordinate. With m the effective mass of the two bodies along that coordinate and
// w = 2 pi hz, its stiffness is m w² and its damping 2 m w `damping`.
// m is that of the coordinate alone, whatever else the joint holds. For an angle, 1/m is the sum of 1/inertia over
// both bodies. For a length along the unit vector u, it is the sum of 1/mass + (r x u)²/inertia, with r from each
// body's origin to anchor `b`. A body that is not dynamic adds nothing, and one of fixed rotation only 1/mass.
// An engine takes m at the pose in which the joint is added, and again when the spring is switched on or when
// either body's mass, inertia or fixed rotation changes. It may also take it at any later pose.
typedef struct {
  // Whether the joint has one.
  EbFlag enabled;
  // The undamped frequency; positive.
  float hz;
  // The damping ratio: 1 is critical.
  float damping;
  // Where it rests, in metres or radians. Equal to `length` for a distance joint; zero for a weld.
  float target;
} EbSpring;

// Drives a joint at a speed.
typedef struct {
  // Whether the joint has one.
  EbFlag enabled;
  // Metres or radians a second.
  float speed;
  // Newtons, or newton-metres where the motor turns.
  float max_force;
} EbMotor;

// A joint between two different, enabled bodies, of which at least one is dynamic.
typedef struct {
  // Its id.
  EbJointId id;
  // What it holds.
  EbJointKind kind;
  // The first body, or the fixed world if the generation is zero.
  EbBodyId a;
  // The second body; never the fixed world.
  EbBodyId b;
  // Its place on `a`.
  EbJointFrame frame_a;
  // Its place on `b`.
  EbJointFrame frame_b;
  // A distance joint's rest length in metres; zero for other kinds.
  float length;
  // Bounds on the coordinate.
  EbLimit limit;
  // A spring on the coordinate.
  EbSpring spring;
  // A motor.
  EbMotor motor;
  // Whether the two bodies still collide with each other.
  EbFlag collide;
} EbJointDef;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbJointDef *items;
  // How many items there are.
  size_t count;
} EbSlice_JointDef;

// A force or an impulse at the centre of mass of an enabled dynamic body.
typedef struct {
  // What is pushed.
  EbBodyId body;
  // Newtons for a force, newton-seconds for an impulse.
  EbVec2 linear;
  // Newton-metres for a force, newton-metre-seconds for an impulse.
  float angular;
  // On: a sleeper wakes, and the body does not fall asleep in the next step, however weak the push is.
  // Off: a sleeper ignores the push, and it keeps no body from falling asleep.
  EbFlag wake;
} EbPush;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbPush *items;
  // How many items there are.
  size_t count;
} EbSlice_Push;

// All that has changed since the last batch, to be applied in the order of the fields. The first batch holds
// the whole world. Every id in it is alive when its turn comes. Adding a body or a joint wakes nothing.
typedef struct {
  // The settings, whether or not they have changed.
  EbWorldSettings world;
  // Removing a joint wakes its bodies. A removed joint may be added again, with the same id.
  EbSlice_JointId removed_joints;
  // They have no joints left. Removing a body wakes the sleepers that touch it.
  EbSlice_BodyId removed_bodies;
  // New bodies, in any order of index. One that was just removed may return with the same ids.
  EbSlice_BodyDef added_bodies;
  // The shapes of the new bodies.
  EbSlice_ShapeDef shapes;
  // Changes to bodies that earlier batches added.
  EbSlice_BodyChange changed_bodies;
  // Changes to shapes that earlier batches added.
  EbSlice_ShapeChange changed_shapes;
  // New joints.
  EbSlice_JointDef added_joints;
  // Joints whose length, limit, spring, motor or supplement has changed, and nothing else. This wakes their
  // bodies.
  EbSlice_JointDef changed_joints;
  // They change velocities at once.
  EbSlice_Push impulses;
  // They add up, act throughout the next step, and then end.
  EbSlice_Push forces;
} EbBatch;

// Asks for one step.
typedef struct {
  // Seconds; positive.
  float dt;
  // Whether to report `contacts`.
  EbFlag contacts;
  // Whether to report `reactions`.
  EbFlag reactions;
} EbStepRequest;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbBodyState *items;
  // How many items there are.
  size_t count;
} EbSlice_BodyState;

// Two shapes have begun or ceased to touch. If one is a sensor, they overlap rather than touch. Falling
// asleep ends no touch. The ends that follow from removing or disabling a body may be left out: the host
// makes its own. If a pair both ends and begins in one step, the last entry must be what holds now.
typedef struct {
  // Either shape.
  EbShapeId a;
  // The other.
  EbShapeId b;
  // On for a beginning, off for an end.
  EbFlag begins;
} EbTouch;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbTouch *items;
  // How many items there are.
  size_t count;
} EbSlice_Touch;

// A point at which two solid shapes touch.
typedef struct {
  // Either shape.
  EbShapeId a;
  // The other.
  EbShapeId b;
  // In the world, in metres.
  EbVec2 position;
  // A unit vector from `a` toward `b`.
  EbVec2 normal;
  // Metres; negative where they overlap.
  float separation;
  // Newtons along the normal, or zero if the engine does not know.
  float force;
} EbContactPoint;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbContactPoint *items;
  // How many items there are.
  size_t count;
} EbSlice_ContactPoint;

// How hard a joint has worked to hold its bodies, with its limit, spring and motor.
typedef struct {
  // Which joint.
  EbJointId id;
  // The size of the force, in newtons.
  float force;
  // The size of the torque about anchor `b`, in newton-metres.
  float torque;
} EbJointReaction;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbJointReaction *items;
  // How many items there are.
  size_t count;
} EbSlice_JointReaction;

// The result of a step. The host zeroes it first. The engine owns what it points at, until the next call on
// that engine. Every number must be finite, and every id one that the host has sent.
typedef struct {
  // Each body that moved, woke or fell asleep, at most once. Others may be included.
  EbSlice_BodyState bodies;
  // The touches that began or ended, if the world's settings ask for them.
  EbSlice_Touch touches;
  // The contact points of bodies that are awake, if the request asks for them.
  EbSlice_ContactPoint contacts;
  // The reactions of joints that are awake, if the request asks for them.
  EbSlice_JointReaction reactions;
  // Null, or things that the user should know, one a line, such as that a speed was capped. The host shows
  // each once, however often it comes. A cap on speed or on spin must have a notice with that word in it.
  const char *notice;
} EbOutput;

// The functions of a plugin; all but `extension` are required.
//
// The host makes one call at a time on an engine, all on the thread that created it. Several engines may
// live at once. What the host passes in is valid during the call only. Texts are UTF-8 and end in a zero
// byte. A call that fails may point `*message` at the reason, which stays valid until that thread's next call.
typedef struct {
  // The ABI version that the plugin was built against. First in every version of this table.
  uint32_t abi_version;
  // The size of this table in bytes.
  uint32_t size;
  // Describes the engine. It is called when engines are merely listed, so it must be quick and must start
  // and fetch nothing. UNAVAILABLE says that the engine cannot run on this machine.
  EbStatus (*describe)(EbDescription *description, const char **message);
  // Makes an engine with an empty world, and stores in `*engine` the handle that later calls get.
  EbStatus (*create)(const EbConfig *config, void **engine, const char **message);
  // Applies a batch. It is called at least once before each step.
  EbStatus (*apply)(void *engine, const EbBatch *batch, const char **message);
  // Advances the world. The same calls must give the same results, bit for bit, on one machine.
  EbStatus (*step)(void *engine,
                   const EbStepRequest *request,
                   EbOutput *output,
                   const char **message);
  // Frees the engine and all that it holds: memory, threads, listeners, processes.
  EbStatus (*destroy)(void *engine, const char **message);
  // Returns the extension table of that name, such as "grab/1", or null. It lives as long as the library.
  const void *(*extension)(const char *name);
} EbPluginTable;

// A body held by the mouse.
typedef struct {
  // An enabled dynamic body.
  EbBodyId body;
  // The point held, in the body's frame.
  EbVec2 anchor;
  // Where in the world to pull that point.
  EbVec2 target;
} EbGrab;

// "grab/1": the engine drags bodies in its own way. Without it, the host drags them with pushes.
typedef struct {
  // Holds a body from the next step on, or lets go if `grab` is null. The body is one that an earlier batch
  // added, and the host lets go before it removes or disables it. UNSUPPORTED leaves dragging to the host.
  EbStatus (*grab)(void *engine, const EbGrab *grab, const char **message);
} EbGrabTable;

// What a statistic measures.
typedef uint32_t EbUnit;
// A number of things.
#define EbUnit_COUNT 0
// The time that one phase of the last step took. Phases do not overlap.
#define EbUnit_SECONDS 1

// One figure about the last step.
typedef struct {
  // A word or two, such as "contacts" or "narrow phase".
  const char *name;
  // What it measures.
  EbUnit unit;
  // The figure.
  double value;
} EbStatistic;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbStatistic *items;
  // How many items there are.
  size_t count;
} EbSlice_Statistic;

// "statistics/1": the engine's own counters and phase timings.
typedef struct {
  // Points `*statistics` at figures that the engine owns until the next call on it.
  EbStatus (*statistics)(void *engine, EbSlice_Statistic *statistics, const char **message);
} EbStatisticsTable;

// "setup/1": slow work before an engine's first use, such as a download. The host shows what is going on,
// and allows it far longer than it allows `create`.
typedef struct {
  // Called before `create`, and quick. Points `*work` at a few words on what is left to do, such as
  // "downloading matter-js", valid until the thread's next call; or leaves it null if nothing is.
  EbStatus (*pending)(const EbConfig *config, const char **work, const char **message);
  // Does that work.
  EbStatus (*set_up)(const EbConfig *config, const char **message);
} EbSetupTable;

// A rectangle along the world's axes, in metres.
typedef struct {
  // The corner with the least x and y.
  EbVec2 min;
  // The opposite corner.
  EbVec2 max;
} EbArea;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbArea *items;
  // How many items there are.
  size_t count;
} EbSlice_Area;

// "broadphase/1": the cells or nodes into which the engine sorts its shapes, for drawing.
typedef struct {
  // Points `*cells` at those that overlap `view`, which the engine owns until the next call on it.
  EbStatus (*cells)(void *engine, const EbArea *view, EbSlice_Area *cells, const char **message);
} EbBroadPhaseTable;

// More about the surface of a shape in the next batch's `shapes` or `changed_shapes`. A shape that is in one of
// those lists and has no supplement has zero for all of these.
typedef struct {
  // Which shape.
  EbShapeId id;
  // Zero, or a unit vector in the body's frame: the shape is solid only for what comes from that side. Another
  // shape is held if it arrives from outside, where the normal toward it is within 60 degrees of this. Otherwise
  // it passes, with no force, touch or contact point, until the two have ceased to overlap.
  EbVec2 one_way;
  // Metres a second. Where the outward normal is (x, y), the surface moves at this times (y, -x), and friction
  // carries along what touches it. Both shapes of a pair may have one. What it moves does not sleep.
  float surface_speed;
  // Rolling meets a torque of up to this times the normal force times a radius. A pair uses the greater of its
  // two values, and the greatest `radius` of its shapes on dynamic bodies.
  float rolling_resistance;
  // While on, this shape passes all one-way shapes, those that hold it now included.
  EbFlag passes_one_way;
} EbSurfaceSupplement;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbSurfaceSupplement *items;
  // How many items there are.
  size_t count;
} EbSlice_SurfaceSupplement;

// The rest of a gear, pulley, motor or friction joint in the next batch's `added_joints` or `changed_joints`.
// Each of those has one. Fields that its kind does not use are zero.
typedef struct {
  // Which joint.
  EbJointId id;
  // A gear's first hinge, slider or wheel joint; a wheel counts by its angle. The host adds it before the gear, and
  // removes the gear first. It may have no dynamic body, and is then sent only to be read.
  EbJointId first;
  // A gear's second joint, likewise.
  EbJointId second;
  // What the second coordinate of a gear or a pulley is multiplied by. Not zero, and positive for a pulley.
  float ratio;
  // How far a gear's sum is above the value that it must keep, once the batch is applied. The host counts
  // whole turns, so an engine need not know them. It sends the gear again when it teleports one of its bodies.
  float error;
  // Metres: the most that a pulley's sum may be.
  float rope;
  // Where the rope from a pulley's `a` ends, in the world.
  EbVec2 ground_a;
  // Where the rope from its `b` ends.
  EbVec2 ground_b;
  // Where a motor joint drives frame `b`, in frame `a`. It turns the shorter way.
  EbJointFrame target;
  // Newtons: the greatest size of a motor or friction joint's force, which acts at anchor `b`.
  float max_force;
  // Newton-metres: the greatest torque of either.
  float max_torque;
} EbJointSupplement;

// A borrowed array. `items` may be null when `count` is zero.
typedef struct {
  // The first item.
  const EbJointSupplement *items;
  // How many items there are.
  size_t count;
} EbSlice_JointSupplement;

// The supplements of one batch.
typedef struct {
  // In the order of their ids, at most one for each shape.
  EbSlice_SurfaceSupplement surfaces;
  // In the order of their ids, at most one for each joint.
  EbSlice_JointSupplement joints;
} EbSupplement;

// "supplement/1": needed for the features `one_way`, `surface_speed`, `rolling_resistance`, `gear`, `pulley`,
// `motor_joint` and `friction_joint`.
typedef struct {
  // Called just before the `apply` of each batch that has supplements. Copy them, and use them in that call.
  EbStatus (*supplement)(void *engine, const EbSupplement *supplement, const char **message);
} EbSupplementTable;

// A copy of all that decides an engine's future. The engine owns it, and it never leaves the engine's process.
typedef struct {
  // Anything that the engine knows it by.
  void *handle;
  // About how much memory it takes. The host keeps fewer snapshots the larger they are.
  uint64_t bytes;
} EbSnapshot;

// "snapshot/1": needed for the feature `snapshots`. The host calls these after an `apply` or a `step`, never between
// a supplement and its batch. It releases every snapshot before it destroys the engine.
typedef struct {
  // Copies the engine's state, with its caches, ids and grab, and changes none of it. UNSUPPORTED says that this
  // engine has no snapshots, and is no failure.
  EbStatus (*save)(void *engine, EbSnapshot *snapshot, const char **message);
  // Goes back to a snapshot of this engine: the same calls then give the same results as they did after `save`,
  // bit for bit. Every snapshot stays valid, and may be restored any number of times and in any order.
  EbStatus (*restore)(void *engine, void *handle, const char **message);
  // Frees a snapshot of this engine.
  EbStatus (*release)(void *engine, void *handle, const char **message);
} EbSnapshotTable;

/* The names of the extensions. */
#define EB_EXTENSION_GRAB_1 "grab/1"
#define EB_EXTENSION_STATISTICS_1 "statistics/1"
#define EB_EXTENSION_SETUP_1 "setup/1"
#define EB_EXTENSION_BROADPHASE_1 "broadphase/1"
#define EB_EXTENSION_SUPPLEMENT_1 "supplement/1"
#define EB_EXTENSION_SNAPSHOT_1 "snapshot/1"

/* The features. Every engine has the rest: static and dynamic bodies, gravity, pushes, and adding,
 * changing, disabling and removing at any tick. */
/* Circles. */
#define EB_FEATURE_CIRCLE "circle"
/* Convex polygons, boxes among them. */
#define EB_FEATURE_POLYGON "polygon"
/* Polygons on static bodies; implied by `polygon`. */
#define EB_FEATURE_POLYGON_STATIC "polygon.static"
/* Polygons with a radius. */
#define EB_FEATURE_POLYGON_ROUNDED "polygon.rounded"
/* Capsules. */
#define EB_FEATURE_CAPSULE "capsule"
/* Capsules on static bodies; implied by `capsule`. */
#define EB_FEATURE_CAPSULE_STATIC "capsule.static"
/* Two-sided segments, of which chains are made. */
#define EB_FEATURE_SEGMENT "segment"
/* Segments on static bodies; implied by `segment`. */
#define EB_FEATURE_SEGMENT_STATIC "segment.static"
/* Moving bodies with several shapes, or with a circle off their centre. */
#define EB_FEATURE_COMPOUND "compound"
/* Bodies that follow their own velocity. */
#define EB_FEATURE_KINEMATIC "kinematic"
/* Shapes that report overlaps and push nothing. */
#define EB_FEATURE_SENSOR "sensor"
/* Categories and masks. */
#define EB_FEATURE_FILTER_MASK "filter.mask"
/* Groups whose shapes never meet. */
#define EB_FEATURE_FILTER_GROUP "filter.group"
/* Distance joints: rods. */
#define EB_FEATURE_DISTANCE "distance"
/* Ropes. */
#define EB_FEATURE_DISTANCE_LIMIT "distance.limit"
/* Springs between two points. */
#define EB_FEATURE_DISTANCE_SPRING "distance.spring"
/* Winches. */
#define EB_FEATURE_DISTANCE_MOTOR "distance.motor"
/* Hinges. */
#define EB_FEATURE_REVOLUTE "revolute"
/* Limits on hinges. */
#define EB_FEATURE_REVOLUTE_LIMIT "revolute.limit"
/* Springs on hinges. */
#define EB_FEATURE_REVOLUTE_SPRING "revolute.spring"
/* Motors on hinges. */
#define EB_FEATURE_REVOLUTE_MOTOR "revolute.motor"
/* Sliders. */
#define EB_FEATURE_PRISMATIC "prismatic"
/* Limits on sliders. */
#define EB_FEATURE_PRISMATIC_LIMIT "prismatic.limit"
/* Springs on sliders. */
#define EB_FEATURE_PRISMATIC_SPRING "prismatic.spring"
/* Motors on sliders. */
#define EB_FEATURE_PRISMATIC_MOTOR "prismatic.motor"
/* Welds. */
#define EB_FEATURE_WELD "weld"
/* Welds that bend. */
#define EB_FEATURE_WELD_SPRING "weld.spring"
/* Wheel joints. */
#define EB_FEATURE_WHEEL "wheel"
/* Limits on a wheel's travel. */
#define EB_FEATURE_WHEEL_LIMIT "wheel.limit"
/* Suspension. */
#define EB_FEATURE_WHEEL_SPRING "wheel.spring"
/* Driven wheels. */
#define EB_FEATURE_WHEEL_MOTOR "wheel.motor"
/* Gears between two hinges that are each fixed to the world or a static body. */
#define EB_FEATURE_GEAR "gear"
/* Gears with a slider. */
#define EB_FEATURE_GEAR_RACK "gear.rack"
/* Gears whose hinges or sliders are between two moving bodies. */
#define EB_FEATURE_GEAR_CARRIED "gear.carried"
/* Pulleys. */
#define EB_FEATURE_PULLEY "pulley"
/* Joints that drive one body to a pose relative to another. */
#define EB_FEATURE_MOTOR_JOINT "motor_joint"
/* Joints that resist all relative motion. */
#define EB_FEATURE_FRICTION_JOINT "friction_joint"
/* Shapes that are solid from one side. */
#define EB_FEATURE_ONE_WAY "one_way"
/* Belts: surfaces that move along their outline. */
#define EB_FEATURE_SURFACE_SPEED "surface_speed"
/* Contacts, joints and pushes turn bodies. */
#define EB_FEATURE_ROTATION "rotation"
/* Coulomb friction, mixed by the geometric mean. */
#define EB_FEATURE_FRICTION "friction"
/* A torque against rolling, mixed by the maximum. */
#define EB_FEATURE_ROLLING_RESISTANCE "rolling_resistance"
/* Bounce, mixed by the maximum. */
#define EB_FEATURE_RESTITUTION "restitution"
/* No bounce below the world's threshold. */
#define EB_FEATURE_BOUNCE_THRESHOLD "bounce_threshold"
/* Linear and angular damping for each body. */
#define EB_FEATURE_DAMPING "damping"
/* A multiple of gravity for each body. */
#define EB_FEATURE_GRAVITY_SCALE "gravity_scale"
/* Bodies that never turn. */
#define EB_FEATURE_FIXED_ROTATION "fixed_rotation"
/* Resting bodies fall asleep, and wake when disturbed. */
#define EB_FEATURE_SLEEP "sleep"
/* Nothing passes through static bodies. */
#define EB_FEATURE_CCD_STATIC "ccd.static"
/* Bullets do not pass through moving bodies. */
#define EB_FEATURE_CCD_BULLET "ccd.bullet"
/* Reports when solid shapes begin and cease to touch. */
#define EB_FEATURE_EVENTS_CONTACT "events.contact"
/* Reports contact points on request. */
#define EB_FEATURE_OUTPUT_CONTACTS "output.contacts"
/* Reports joint reactions on request. */
#define EB_FEATURE_OUTPUT_REACTIONS "output.reactions"
/* The engine can go back to an earlier moment, and repeat the run from there bit for bit. */
#define EB_FEATURE_SNAPSHOTS "snapshots"
/* A step can use several threads. */
#define EB_FEATURE_THREADS "threads"

#if defined(_WIN32)
#define EB_EXPORT __declspec(dllexport)
#else
#define EB_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C"
#endif
/* The one function that a plugin exports. The table lives as long as the library. */
EB_EXPORT const EbPluginTable *enginebay_plugin_entry(void);

#endif
