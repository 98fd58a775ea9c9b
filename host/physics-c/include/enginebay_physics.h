/* Engine Bay's 2D physics for games, in C99 and C++. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Generated from the enginebay-physics-c crate: change that, not this.
 *
 * Errors. A call that can fail returns a status, which is EBP_OK (0) if it has worked, and ebp_error() says why not. A
 *   refused call changes nothing, and sets its results to zero. A null pointer, an unknown tag, a stale id and a NaN are
 *   all errors. A pointer that is not null must be valid, and a text must be UTF-8 that ends with a zero.
 * Descriptions. Start each from its function, such as ebp_circle, which sets the defaults, and then change its fields. A
 *   default that is not stated is zero. A call copies what it is given, and keeps no pointer.
 * Memory. Free each world and each snapshot, and nothing else. A text or an array that a function returns is the world's.
 *   It lasts until that same function is called on that world again, whatever else is done to the world meanwhile. A
 *   returned text is never null, but empty where there is none.
 * Units. Lengths, speeds and accelerations are in metres, or in pixels. Angles are in radians, from +x toward +y. Masses,
 *   forces, torques and impulses are always in kg, N, N m and N s.
 * Threads. A world may be used on any thread, but on one at a time. Worlds share nothing.
 * Versions. Compile with the header of the library that you link: structs may grow between releases. */

#ifndef ENGINEBAY_PHYSICS_H
#define ENGINEBAY_PHYSICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The `step_height` that stands for a quarter of a character's height.
#define EBP_USUAL_STEP_HEIGHT -1.0

// A world at one tick, in memory. It never changes, may outlive its world, and may be restored any number of times, in
// any order.
typedef struct EbpSnapshot EbpSnapshot;

// Bodies, joints, fluids and emitters, and the engine that moves them.
typedef struct EbpWorld EbpWorld;

// A point or a vector.
typedef struct {
  float x;
  float y;
} EbpVec2;

// Names a body for as long as that exists, and is stale from then on: it never names a later body. Another world refuses
// it too. Compare two by their `bits`, which are 0 only in an id that names nothing.
typedef struct {
  uint64_t bits;
} EbpBodyId;

// Names a joint in the same way. A joint goes with either of its bodies.
typedef struct {
  uint64_t bits;
} EbpJointId;

// How a call ended: EBP_OK, or one of the EBP_ERROR_ values. Later releases may add more.
typedef uint32_t EbpStatus;

// Which way +y points on the screen: an EBP_Y_ value. It decides the default gravity, and which way up a ragdoll stands.
typedef uint32_t EbpYAxis;

// What holds for a whole world now.
typedef struct {
  // How many ticks have been taken.
  uint64_t ticks;
  // How many seconds have been simulated.
  double time;
  // The acceleration of a falling body.
  EbpVec2 gravity;
  // How many ticks make a second.
  float hz;
  // How many of its lengths make a metre: 1, unless it is in pixels.
  float pixels_per_metre;
  EbpYAxis y_axis;
} EbpWorldState;

// An outline: an EBP_SHAPE_ value. The function of the same name says which fields it uses.
typedef uint32_t EbpShapeKind;

// An outline with its material, measured from the origin of its body. Start from `ebp_circle` or the like.
typedef struct {
  EbpShapeKind kind;
  // Of a circle or a capsule. On a rectangle or a polygon, it rounds the corners, inside the outline.
  float radius;
  // A rectangle's whole width and height.
  EbpVec2 size;
  // The ends of a capsule or a segment.
  EbpVec2 ends[2];
  // Those of a polygon or a chain.
  const EbpVec2 *points;
  size_t point_count;
  // Moves it from the origin, after the rotation.
  EbpVec2 offset;
  // Turns it about the origin.
  float rotation;
  // In kg/m^2, also in a world in pixels. The default is 1.
  float density;
  // The default is 0.6. Two shapes that touch use the geometric mean of theirs.
  float friction;
  // The share of its speed that a bounce gives back. Two shapes use the greater of theirs.
  float restitution;
  // Rolling meets a torque of up to this times the normal force times the radius.
  float rolling_resistance;
  // Makes it a conveyor belt. A positive speed carries what lies on top toward +x.
  float surface_speed;
  // Unless it is zero, the shape is solid only for what comes from this side, in the body's frame.
  EbpVec2 one_way;
  // The bits that it is. The default is 1. Two shapes meet if each one's category is in the other's mask.
  uint32_t category;
  // The categories that it meets. The default is all.
  uint32_t mask;
  // Shapes that share a group other than 0 never meet.
  uint32_t group;
  // It reports what overlaps it, and pushes nothing. One of the two bodies must be dynamic. It keeps its mass.
  bool sensor;
  // Tells it from its body's other shapes, in events, hits and `ebp_set_friction`. It may be null, or shared.
  const char *name;
} EbpShape;

// What moves a body: an EBP_BODY_ value.
typedef uint32_t EbpBodyKind;

// How a body walks and jumps. It climbs slopes and steps, rides platforms and belts, and pushes loose bodies. Up is
// against its gravity. Start from `ebp_character`.
typedef struct {
  float speed;
  // How far a jump from level ground rises.
  float jump_height;
  // The steepest ground that it stands and walks on. The default is 0.87, which is 50 degrees.
  float max_slope;
  // The highest step that it walks up or down. The default is EBP_USUAL_STEP_HEIGHT.
  float step_height;
} EbpCharacter;

// A body to add. Start from `ebp_dynamic`, `ebp_fixed` or `ebp_kinematic`.
typedef struct {
  EbpBodyKind kind;
  // Its shapes, which it keeps for life. For several, point to an array and set the count.
  const EbpShape *shapes;
  size_t shape_count;
  // Where its origin starts.
  EbpVec2 position;
  float angle;
  // Of its centre of mass.
  EbpVec2 velocity;
  // Its angular velocity.
  float spin;
  // Unless it is 0, it replaces the mass of the shapes, and scales their inertia with it.
  float mass;
  // Unless it is 0, it replaces the inertia about the centre of mass, in kg m².
  float inertia;
  // Whether `center_of_mass` replaces that of the shapes.
  bool has_center_of_mass;
  // Measured from the origin.
  EbpVec2 center_of_mass;
  // Its speed decays as exp(-linear_damping t), and its spin likewise.
  float linear_damping;
  float angular_damping;
  // Multiplies gravity for this body. The default is 1.
  float gravity_scale;
  // Keeps anything from turning it.
  bool fixed_rotation;
  // Keeps it from passing through moving bodies, however fast it is. No body passes through fixed ones.
  bool bullet;
  // Keeps it awake when it rests.
  bool never_sleep;
  // Starts it asleep, if it is at rest.
  bool asleep;
  // Unless it is null, the body can walk and jump. It must be dynamic, and never turns.
  const EbpCharacter *character;
  // For `ebp_find_body` and events. It may be null. No two bodies may share one.
  const char *name;
  // A number of the game's own, which events and poses carry. A pointer fits, through `uintptr_t`.
  uint64_t user_data;
} EbpBody;

// A body as it is after the last tick, and after any change since. To draw it, use its pose.
typedef struct {
  EbpBodyKind kind;
  // Of its origin.
  EbpVec2 position;
  // It counts whole turns, so it never jumps.
  float angle;
  // Of its centre of mass. An impulse shows in it after the next tick.
  EbpVec2 velocity;
  // Its angular velocity.
  float spin;
  // In kilograms. Only that of a dynamic body has any effect.
  float mass;
  // About its centre of mass, in kg m².
  float inertia;
  // In the world.
  EbpVec2 center_of_mass;
  // It has come to rest, and costs no time until something wakes it.
  bool asleep;
  bool enabled;
  uint64_t user_data;
} EbpBodyState;

// An upright box, by its least and its greatest corner.
typedef struct {
  EbpVec2 low;
  EbpVec2 high;
} EbpBounds;

// Where a character stands.
typedef struct {
  // False in the air, on too steep a slope, and for a body that is no character. The rest is then zero.
  bool found;
  // What it stands on.
  EbpBodyId body;
  // Where it touches that.
  EbpVec2 point;
  // A unit vector out of the ground.
  EbpVec2 normal;
} EbpGround;

// A source of bodies such as bullets, rain or sparks, which come from a pool. Each is still a new body, with an id of its
// own. Start from `ebp_emitter`.
typedef struct {
  // What it spawns copies of, with their position and velocity. Its name is also the emitter's.
  const EbpBody *body;
  // Spawns a second, the first at once. At 0, only `ebp_spawn` does.
  float rate;
  // Unless it is 0, each spawn is removed after so many simulated seconds.
  float lifetime;
  // The most spawns that may exist at once. Any more are skipped. The default is 1,000.
  uint32_t cap;
  // Removes a spawn in the tick after it touches anything solid but the carrier.
  bool remove_on_contact;
  // A body with a name, or zero. Spawns then start in its frame, with its velocity added, and cease when it is removed.
  EbpBodyId carrier;
  // Each spawn's position varies at random, by up to this either way.
  EbpVec2 position_spread;
  // The same for the direction of its velocity.
  float direction_spread;
  // The same for its speed.
  float speed_spread;
  // The same seed gives the same spread in every run.
  uint64_t seed;
} EbpEmitter;

// Names an emitter.
typedef struct {
  uint64_t bits;
} EbpEmitterId;

// Water or air. It buoys up and slows the dynamic bodies in it, and is not moved by them. Where fluids overlap, the later
// one counts. Start from `ebp_fluid` or `ebp_fluid_everywhere`.
typedef struct {
  // It fills the world, and its corners are not used.
  bool everywhere;
  // Two opposite ones, of an upright box.
  EbpVec2 corners[2];
  // In kg/m^2. The default is 2, in which a shape of the default density floats half under.
  float density;
  // The velocity at which it flows.
  EbpVec2 current;
  // For `ebp_find_fluid`. It may be null. No two fluids may share one.
  const char *name;
} EbpFluid;

// Names a fluid.
typedef struct {
  uint64_t bits;
} EbpFluidId;

// What a joint holds: an EBP_JOINT_ value. The function of the same name says which fields it uses.
typedef uint32_t EbpJointKind;

// A joint to add. Start from `ebp_revolute` or the like. Its points and its axis are given in the world, as the bodies are
// placed when it is added.
//
// Limits, a spring and a motor act on the angle of a revolute joint, the travel of a prismatic one and the length of a
// distance joint. On a wheel, the first two act on the travel and the motor on the angle. A weld takes only a spring.
typedef struct {
  EbpJointKind kind;
  // The first body, or `ebp_background()`.
  EbpBodyId a;
  EbpBodyId b;
  // Only distance joints and pulleys use the second.
  EbpVec2 anchors[2];
  EbpVec2 axis;
  // Where the two sides of a pulley's rope end.
  EbpVec2 grounds[2];
  // Those of a gear.
  EbpJointId joints[2];
  // Of a gear or a pulley.
  float ratio;
  // Of a drive or a friction joint, in N and N m.
  float max_force;
  float max_torque;
  // That of a rod or of a pulley's rope, or that at which a distance joint's spring rests. 0 is as placed.
  float length;
  // Whether the coordinate is kept between `low` and `high`.
  bool has_limits;
  float low;
  float high;
  // Unless it is 0, a spring pulls the joint back to where it starts, and swings so often a second.
  float spring_hz;
  // At 1, the spring just fails to overshoot.
  float spring_damping;
  // At a speed of 0, a motor is a brake.
  float motor_speed;
  // Unless it is 0, a motor drives the joint with up to so many N, or N m where it turns.
  float motor_max_force;
  // Unless it is 0, the joint breaks after a tick in which it held with more than so many N.
  float break_force;
  // The same in N m.
  float break_torque;
  // Lets its two bodies collide with each other.
  bool collide;
  // For `ebp_find_joint`. It may be null. No two joints may share one.
  const char *name;
} EbpJoint;

// A joint as it is now.
typedef struct {
  // The first body, or `ebp_background()`.
  EbpBodyId a;
  EbpBodyId b;
  // Where it is fixed to each, in the world.
  EbpVec2 anchors[2];
  // The angle, travel or distance that its limits act on. For a pulley it is the rope in use, for a drive or a friction
  // joint the angle, and for a gear 0.
  float coordinate;
  // The speed that a motor would drive: a wheel's spin relative to `a`, and otherwise that of the coordinate. For a gear or
  // a pulley it is 0.
  float speed;
  // Whether the coordinate is kept between the two `limits`.
  bool has_limits;
  float limits[2];
} EbpJointState;

// How hard a joint held in its last tick awake, with its limits, spring and motor.
typedef struct {
  // Its size, in N.
  float force;
  // Its size, in N m.
  float torque;
} EbpJointLoad;

// A figure of ten bodies on nine limited hinges. It is seen from the front, and starts upright with its arms down. Its
// parts pass through each other. Start from `ebp_ragdoll`.
typedef struct {
  // From head to foot.
  float height;
  // Where the middle of its torso starts.
  EbpVec2 position;
  float angle;
  EbpVec2 velocity;
  // How stiff its joints are: 0 is limp, and 1 holds a limb out level. The default is 0.1.
  float joint_friction;
  // Unless it is null, the parts are called NAME.torso and so on, and the joints NAME.neck, NAME.left_shoulder,
  // NAME.left_elbow, NAME.left_hip, NAME.left_knee, and the same on the right.
  const char *name;
  // That of all its parts.
  uint64_t user_data;
} EbpRagdoll;

// A ragdoll's bodies: torso, head, left_upper_arm, left_lower_arm, right_upper_arm, right_lower_arm, left_upper_leg,
// left_lower_leg, right_upper_leg and right_lower_leg. To remove the doll, remove each.
typedef struct {
  EbpBodyId bodies[10];
} EbpRagdollParts;

// Where to draw a body. After `ebp_advance` it lies between the last two ticks, and after `ebp_step` at the last.
typedef struct {
  EbpBodyId body;
  uint64_t user_data;
  // Of its origin.
  EbpVec2 position;
  float angle;
} EbpPose;

// A line to draw.
typedef struct {
  EbpVec2 from;
  EbpVec2 to;
  // Whose outline it is, or `ebp_background()` for a joint or a fluid. A body's lines follow each other.
  EbpBodyId body;
  // Red, green and blue: the `color` that a scene gave the body. Otherwise it tells fixed, kinematic, awake and sleeping
  // bodies, sensors, joints and fluids apart.
  uint8_t color[3];
} EbpLine;

// What an event tells: an EBP_EVENT_ value. Later releases may add more.
typedef uint32_t EbpEventKind;

// One body of an event. It may have been removed since, and all this can still be read.
typedef struct {
  EbpBodyId body;
  uint64_t user_data;
  // The body's name.
  const char *name;
  // The body's `data`, as JSON.
  const char *data;
  // The name of its shape that met or parted.
  const char *shape_name;
  // The `data` of that shape, or the properties of that tile, as JSON.
  const char *shape_data;
} EbpSide;

// Where and how hard two bodies met. It is the same on every engine.
typedef struct {
  // True only for EBP_EVENT_CONTACT_BEGIN, after `ebp_measure_impacts`. Otherwise the rest is zero.
  bool measured;
  EbpVec2 point;
  // A unit vector from `a` toward `b`.
  EbpVec2 normal;
  // How fast they approached along it.
  float speed;
  // In N s, of the whole blow, and without the weight that they then bear.
  float impulse;
} EbpImpact;

// Something that happened in a tick. The fields that its kind does not name are zero, or empty texts.
typedef struct {
  EbpEventKind kind;
  // Of two bodies, the one with the sensor, or else the one that was added first.
  EbpSide a;
  EbpSide b;
  EbpImpact impact;
  EbpEmitterId emitter;
  EbpJointId joint;
  const char *message;
} EbpEvent;

// Which shapes a query may find. Start from `ebp_filter`. A null filter finds every shape but sensors.
typedef struct {
  // A body to leave out, such as the one that looks or shoots, or zero.
  EbpBodyId ignored;
  // Finds only shapes whose category has one of these bits. The default is all.
  uint32_t mask;
  // Unless it is 0, finds only bodies of this kind.
  EbpBodyKind only;
  // Finds sensors too.
  bool sensors;
} EbpFilter;

// Where a cast first touches a body.
typedef struct {
  // If it is false, nothing was hit, and the rest is zero.
  bool found;
  EbpBodyId body;
  // Of that body.
  uint64_t user_data;
  // On its surface.
  EbpVec2 point;
  // A unit vector out of that surface.
  EbpVec2 normal;
  // How far the cast had gone.
  float distance;
  // The same as a share of the whole way, from 0 to 1.
  float fraction;
  // The name of the shape that was hit.
  const char *shape_name;
  // The `data` of that shape, or the properties of that tile, as JSON.
  const char *shape_data;
} EbpHit;

// A file that is in memory.
typedef struct {
  // The path by which other files name it.
  const char *name;
  const char *text;
} EbpFile;

// What a scene's camera takes in.
typedef struct {
  // If it is false, the scene has no camera, and the rest is zero.
  bool found;
  // The middle of the view. If the camera follows a body, it moves with that body's pose.
  EbpVec2 center;
  // Its width and height.
  EbpVec2 size;
} EbpCamera;

// What a snapshot is of, and what it costs.
typedef struct {
  // How many ticks its world had taken.
  uint64_t ticks;
  // About how much memory it holds.
  size_t bytes;
} EbpSnapshotInfo;

// The call has worked.
#define EBP_OK 0

// A pointer is null, a tag is unknown, a value cannot be simulated, or the call does not suit what it was given.
#define EBP_ERROR_INVALID 1

// An id names something that has been removed, or that this world never had.
#define EBP_ERROR_STALE 2

// Nothing has that name.
#define EBP_ERROR_NOT_FOUND 3

// An engine could not be loaded, lacks something, or has failed.
#define EBP_ERROR_ENGINE 4

// A file could not be read, or has a mistake.
#define EBP_ERROR_FILE 5

// The library has met a bug of its own. If the call was changing a world, that can now only be freed.
#define EBP_ERROR_INTERNAL 6

// As in a graph. A positive angle looks counterclockwise.
#define EBP_Y_UP 1

// As in most windows and in Tiled. A positive angle looks clockwise.
#define EBP_Y_DOWN 2

#define EBP_SHAPE_CIRCLE 1

#define EBP_SHAPE_RECTANGLE 2

#define EBP_SHAPE_CAPSULE 3

#define EBP_SHAPE_POLYGON 4

#define EBP_SHAPE_SEGMENT 5

#define EBP_SHAPE_CHAIN 6

#define EBP_SHAPE_CLOSED_CHAIN 7

// Nothing: it is scenery. Scenes call this `static`.
#define EBP_BODY_FIXED 1

// Only the velocity and the spin that the game gives it, as for a lift. It pushes dynamic bodies.
#define EBP_BODY_KINEMATIC 2

// Gravity, forces, contacts and joints.
#define EBP_BODY_DYNAMIC 3

#define EBP_JOINT_REVOLUTE 1

#define EBP_JOINT_WELD 2

#define EBP_JOINT_PRISMATIC 3

#define EBP_JOINT_WHEEL 4

#define EBP_JOINT_DISTANCE 5

#define EBP_JOINT_PULLEY 6

#define EBP_JOINT_GEAR 7

#define EBP_JOINT_DRIVE 8

#define EBP_JOINT_FRICTION 9

// Bodies `a` and `b` have begun to touch. Each begin has exactly one end, also if a body is removed.
#define EBP_EVENT_CONTACT_BEGIN 1

// They have ceased to.
#define EBP_EVENT_CONTACT_END 2

// Body `b` has entered a sensor of body `a`.
#define EBP_EVENT_SENSOR_BEGIN 3

// It has left it.
#define EBP_EVENT_SENSOR_END 4

// `emitter` has made `a.body`.
#define EBP_EVENT_SPAWNED 5

// `a.body`, which had `a.user_data`, is gone, whatever removed it. No later event names it.
#define EBP_EVENT_REMOVED 6

// `joint` has held with more than its break force or torque, and is gone.
#define EBP_EVENT_JOINT_BROKE 7

// A plugin has failed as `message` says, and the built-in engine has taken over. No tick is lost.
#define EBP_EVENT_ENGINE_FAILED 8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why the last call that failed on this thread did. It is never null, and lasts until another call fails there. The text
// is for people, and may change.
const char *ebp_error(void);

// The library's version, such as "1.2.3".
const char *ebp_version(void);

// A vector, in a way that both C and C++ take.
EbpVec2 ebp_vec2(float x, float y);

// The fixed background, as the first body of a joint.
EbpBodyId ebp_background(void);

// A body's place in the order of adding, from 0. Unlike the bits, it is the same on every machine that makes the same
// calls, so it suits network messages.
uint64_t ebp_body_number(EbpBodyId body);

// The same for a joint.
uint64_t ebp_joint_number(EbpJointId joint);

// Makes an empty world in metres, with y up, a gravity of 9.81 m/s^2 and 120 ticks a second. It runs on the built-in
// engine, on the caller's thread.
EbpStatus ebp_new_world(EbpWorld **world);

// Makes one whose lengths, speeds and accelerations are in pixels. Gravity points down the screen. Choose the scale so
// that what moves is between about 0.1 and 10 m across.
EbpStatus ebp_new_world_in_pixels(float pixels_per_metre, EbpYAxis y_axis, EbpWorld **world);

// Frees a world, with every text and array that it has returned, and ends any plugin's process. It may be null.
void ebp_free_world(EbpWorld *world);

// Advances the world by exactly one tick. The same calls between the same steps give the same bits in every run.
//
// A plugin's failure is no error: see EBP_EVENT_ENGINE_FAILED. An error means that the built-in engine could not go on,
// as when a body has flown out of range. The world then stays at its last tick, and can be edited and stepped again.
EbpStatus ebp_step(EbpWorld *world);

// Advances it by the time that a frame took, in whole ticks. It carries the rest over, and poses are interpolated by it,
// so motion is smooth at any frame rate. A frame counts for at most 0.06 seconds. `ticks` may be null.
EbpStatus ebp_advance(EbpWorld *world, float seconds, uint32_t *ticks);

// The same for a game that acts in every tick: it gives the number of ticks that are due, and the game takes each with
// `ebp_step`. The poses after them are interpolated.
EbpStatus ebp_accumulate(EbpWorld *world, float seconds, uint32_t *ticks);

// Reads its clock and its settings.
EbpStatus ebp_world(const EbpWorld *world, EbpWorldState *state);

// A hash of the exact state of every enabled body, and of the counters. It is the one that `enginebay run` prints, in
// hexadecimal. Two machines that disagree on it have drifted apart.
EbpStatus ebp_hash(const EbpWorld *world, uint64_t *hash);

// Sets gravity, and wakes every body. A game that is seen from above has none.
EbpStatus ebp_set_gravity(EbpWorld *world, EbpVec2 gravity);

// Sets how many ticks make a second, from 1 to 100,000.
EbpStatus ebp_set_hz(EbpWorld *world, float hz);

// Sets the speed of approach below which nothing bounces. It is 0.5 m/s at first, which lets a ball come to rest.
// A game of pool needs far less.
EbpStatus ebp_set_bounce_threshold(EbpWorld *world, float speed);

// A disc around the origin.
EbpShape ebp_circle(float radius);

// A box around the origin, by its whole width and height.
EbpShape ebp_rectangle(float width, float height);

// All that lies within `radius` of the line from `a` to `b`.
EbpShape ebp_capsule(EbpVec2 a, EbpVec2 b, float radius);

// Up to 10,000 corners, in order around it either way. It may be concave, but must not cross itself. The shape keeps the
// pointer, so the points must last until it has been added.
EbpShape ebp_polygon(const EbpVec2 *points, size_t point_count);

// A line that is solid from both sides. It has no mass.
EbpShape ebp_segment(EbpVec2 a, EbpVec2 b);

// Segments through up to 100,000 points, for terrain. Nothing catches on their seams. The points must last as a
// polygon's must.
EbpShape ebp_chain(const EbpVec2 *points, size_t point_count);

// A chain that returns to its first point. It is hollow, so it can wall in a level.
EbpShape ebp_closed_chain(const EbpVec2 *points, size_t point_count);

// A body that falls and is pushed, with one shape, or with none if that is null. It keeps the pointer, so the shape must
// last until the body has been added.
EbpBody ebp_dynamic(const EbpShape *shape);

// The same for a body that never moves.
EbpBody ebp_fixed(const EbpShape *shape);

// The same for a body that keeps the velocity that it is given, whatever it meets.
EbpBody ebp_kinematic(const EbpShape *shape);

// Adds a body. `id` may be null.
EbpStatus ebp_add_body(EbpWorld *world, const EbpBody *body, EbpBodyId *id);

// Removes a body with its joints. The next tick's events have the ends of its contacts, and then EBP_EVENT_REMOVED.
EbpStatus ebp_remove_body(EbpWorld *world, EbpBodyId body);

// The body of that name. A part of a ragdoll or of another generator has a name such as "doll.head". Spawns are not found.
EbpStatus ebp_find_body(const EbpWorld *world, const char *name, EbpBodyId *id);

// Puts a body's origin there at once, and wakes it, as do the changes below. It hits nothing on the way. To have a
// platform carry things along, make it kinematic and set its velocity instead.
EbpStatus ebp_set_position(EbpWorld *world, EbpBodyId body, EbpVec2 position);

// Turns it about its origin at once.
EbpStatus ebp_set_angle(EbpWorld *world, EbpBodyId body, float radians);

// Sets the velocity of its centre of mass.
EbpStatus ebp_set_velocity(EbpWorld *world, EbpBodyId body, EbpVec2 velocity);

// Sets its angular velocity.
EbpStatus ebp_set_spin(EbpWorld *world, EbpBodyId body, float spin);

// Changes what moves it. Its joints stay.
EbpStatus ebp_set_kind(EbpWorld *world, EbpBodyId body, EbpBodyKind kind);

// A disabled body neither moves nor collides, no query finds it, and its joints hold nothing. It keeps its id.
EbpStatus ebp_set_enabled(EbpWorld *world, EbpBodyId body, bool enabled);

// Sets the mass of a dynamic body, and scales its inertia with it.
EbpStatus ebp_set_mass(EbpWorld *world, EbpBodyId body, float kilograms);

// Sets its `linear_damping` and `angular_damping`.
EbpStatus ebp_set_damping(EbpWorld *world, EbpBodyId body, float linear, float angular);

// Multiplies gravity for this body.
EbpStatus ebp_set_gravity_scale(EbpWorld *world, EbpBodyId body, float scale);

// Sets the friction of its shapes of that name, or of all of them if `shape` is null.
EbpStatus ebp_set_friction(EbpWorld *world, EbpBodyId body, const char *shape, float friction);

// The same for their restitution.
EbpStatus ebp_set_restitution(EbpWorld *world, EbpBodyId body, const char *shape, float restitution);

// The same for their surface speed. With a null `shape` it sets that of the body's belts, or of all its shapes if it
// has none.
EbpStatus ebp_set_surface_speed(EbpWorld *world, EbpBodyId body, const char *shape, float speed);

// The same for what they meet.
EbpStatus ebp_set_filter(EbpWorld *world, EbpBodyId body, const char *shape, uint32_t category, uint32_t mask, uint32_t group);

// Wakes it, and does nothing else.
EbpStatus ebp_wake(EbpWorld *world, EbpBodyId body);

// Sets the game's own number for it, without waking it.
EbpStatus ebp_set_user_data(EbpWorld *world, EbpBodyId body, uint64_t user_data);

// Reads a body. EBP_ERROR_STALE means that it is gone.
EbpStatus ebp_body(const EbpWorld *world, EbpBodyId body, EbpBodyState *state);

// Every body, in an order that is the same in every run.
EbpStatus ebp_bodies(EbpWorld *world, const EbpBodyId **bodies, size_t *count);

// A body's name. A spawn has that of its emitter.
EbpStatus ebp_body_name(EbpWorld *world, EbpBodyId body, const char **name);

// The `data` that its scene gave it, or the properties from its map, as JSON.
EbpStatus ebp_body_data(EbpWorld *world, EbpBodyId body, const char **json);

// One of the counters that its scene gave it.
EbpStatus ebp_body_counter(const EbpWorld *world, EbpBodyId body, const char *name, double *value);

// The box around its shapes.
EbpStatus ebp_body_bounds(const EbpWorld *world, EbpBodyId body, EbpBounds *bounds);

// Where a point of its own frame is in the world.
EbpStatus ebp_to_world(const EbpWorld *world, EbpBodyId body, EbpVec2 point, EbpVec2 *result);

// Where a point of the world is in its own frame.
EbpStatus ebp_to_local(const EbpWorld *world, EbpBodyId body, EbpVec2 point, EbpVec2 *result);

// A character, for a body's `character`.
EbpCharacter ebp_character(float speed, float jump_height);

// Has a character walk throughout the next step or advance, at a share of its speed: from -1 to 1, where 1 is toward +x.
// Call it in every frame in which it is to walk.
EbpStatus ebp_walk(EbpWorld *world, EbpBodyId body, float direction);

// Has it jump in the next tick, if it is then on the ground.
EbpStatus ebp_jump(EbpWorld *world, EbpBodyId body);

// Has it drop through the one-way shape that it stands on, if it does.
EbpStatus ebp_drop_through(EbpWorld *world, EbpBodyId body);

// Changes how a body that is a character already walks and jumps.
EbpStatus ebp_set_character(EbpWorld *world, EbpBodyId body, const EbpCharacter *character);

// What it stands on.
EbpStatus ebp_ground(const EbpWorld *world, EbpBodyId body, EbpGround *ground);

// An impulse at a body's centre of mass, in N s. It acts once, at the start of the next tick. Like all pushes, it wakes a
// dynamic body, and does nothing to any other.
EbpStatus ebp_apply_impulse(EbpWorld *world, EbpBodyId body, EbpVec2 impulse);

// An impulse at a point of the world, which also turns it.
EbpStatus ebp_apply_impulse_at(EbpWorld *world, EbpBodyId body, EbpVec2 impulse, EbpVec2 point);

// An impulse that only turns it, in N m s.
EbpStatus ebp_apply_angular_impulse(EbpWorld *world, EbpBodyId body, float impulse);

// A force at its centre of mass, in N. It acts throughout the next step or advance, however many ticks that takes, and
// then ends.
EbpStatus ebp_apply_force(EbpWorld *world, EbpBodyId body, EbpVec2 force);

// A force at a point of the world, which also turns it.
EbpStatus ebp_apply_force_at(EbpWorld *world, EbpBodyId body, EbpVec2 force, EbpVec2 point);

// A torque, in N m, which lasts as a force does.
EbpStatus ebp_apply_torque(EbpWorld *world, EbpBodyId body, float torque);

// Gives each dynamic body within the radius an impulse away from the centre. It is `impulse` there, and falls evenly to
// zero at the radius. A negative one pulls. Walls give no shelter.
EbpStatus ebp_explode(EbpWorld *world, EbpVec2 center, float radius, float impulse);

// Takes hold of a dynamic body at a point of the world, as a pointer does, in place of any other.
EbpStatus ebp_grab(EbpWorld *world, EbpBodyId body, EbpVec2 point);

// Pulls what is grabbed toward a point, on a stiff spring. It does nothing if nothing is grabbed.
EbpStatus ebp_drag(EbpWorld *world, EbpVec2 point);

// Lets go of what is grabbed.
EbpStatus ebp_release(EbpWorld *world);

// An emitter of that body. It keeps the pointer, so the body must last until the emitter has been added.
EbpEmitter ebp_emitter(const EbpBody *body);

// Adds an emitter, which lasts as long as the world. A world may have 1,000. `id` may be null.
EbpStatus ebp_add_emitter(EbpWorld *world, const EbpEmitter *emitter, EbpEmitterId *id);

// The emitter of that name.
EbpStatus ebp_find_emitter(const EbpWorld *world, const char *name, EbpEmitterId *id);

// Spawns one body now, with this position and velocity and the emitter's spread. On a carrier, both are in its frame.
// `id` may be null. It becomes zero, with EBP_OK, if the emitter is at its cap or its carrier is gone.
EbpStatus ebp_spawn(EbpWorld *world, EbpEmitterId emitter, EbpVec2 position, EbpVec2 velocity, EbpBodyId *id);

// Has an emitter spawn so many a second from now on. 0 stops it.
EbpStatus ebp_set_emitter_rate(EbpWorld *world, EbpEmitterId emitter, float per_second);

// One that fills an upright box.
EbpFluid ebp_fluid(EbpVec2 corner, EbpVec2 opposite);

// One that fills the world, such as air or wind.
EbpFluid ebp_fluid_everywhere(void);

// Adds a fluid. A world may have 100. `id` may be null.
EbpStatus ebp_add_fluid(EbpWorld *world, const EbpFluid *fluid, EbpFluidId *id);

// Gives a fluid the place, density and current of another, as for a rising tide. It keeps its name.
EbpStatus ebp_set_fluid(EbpWorld *world, EbpFluidId fluid, const EbpFluid *to);

// Removes a fluid.
EbpStatus ebp_remove_fluid(EbpWorld *world, EbpFluidId fluid);

// The fluid of that name.
EbpStatus ebp_find_fluid(const EbpWorld *world, const char *name, EbpFluidId *id);

// A hinge: the two turn about one point.
EbpJoint ebp_revolute(EbpBodyId a, EbpBodyId b, EbpVec2 anchor);

// The two move as one.
EbpJoint ebp_weld(EbpBodyId a, EbpBodyId b, EbpVec2 anchor);

// A slider: `b` moves along an axis of `a`, without turning.
EbpJoint ebp_prismatic(EbpBodyId a, EbpBodyId b, EbpVec2 anchor, EbpVec2 axis);

// `b` turns about the anchor, and slides along an axis of `a`. Give it a spring for suspension.
EbpJoint ebp_wheel(EbpBodyId a, EbpBodyId b, EbpVec2 anchor, EbpVec2 axis);

// A rod between a point on each. With limits, a spring or a motor, only those hold the distance, so limits from 0 make
// a rope.
EbpJoint ebp_distance(EbpBodyId a, EbpBodyId b, EbpVec2 anchor_a, EbpVec2 anchor_b);

// Hangs two bodies from one rope, which runs from each anchor to its ground point. The length on `a`'s side plus `ratio`
// times that on `b`'s never exceeds what it is at first.
EbpJoint ebp_pulley(EbpBodyId a, EbpBodyId b, EbpVec2 anchor_a, EbpVec2 anchor_b, EbpVec2 ground_a, EbpVec2 ground_b, float ratio);

// Couples two revolute, prismatic or wheel joints. The first's angle or travel plus `ratio` times the second's stays the
// same, counted in radians and metres, also in a world in pixels.
EbpJoint ebp_gear(EbpJointId first, EbpJointId second, float ratio);

// Drives `b` to a pose relative to `a`. That is the present one until `ebp_set_target` gives another. Scenes and Box2D
// call this a motor joint.
EbpJoint ebp_drive(EbpBodyId a, EbpBodyId b, float max_force, float max_torque);

// Resists all motion of `b` relative to `a`, as a table does when seen from above.
EbpJoint ebp_friction(EbpBodyId a, EbpBodyId b, float max_force, float max_torque);

// Adds a joint. `id` may be null.
EbpStatus ebp_add_joint(EbpWorld *world, const EbpJoint *joint, EbpJointId *id);

// Removes a joint, and any gear that uses it.
EbpStatus ebp_remove_joint(EbpWorld *world, EbpJointId joint);

// The joint of that name.
EbpStatus ebp_find_joint(const EbpWorld *world, const char *name, EbpJointId *id);

// Reads a joint. EBP_ERROR_STALE means that it is gone.
EbpStatus ebp_joint(const EbpWorld *world, EbpJointId joint, EbpJointState *state);

// Whether the ticks to come give joints their loads. It is off at first, and changes no motion.
EbpStatus ebp_measure_joints(EbpWorld *world, bool measure);

// It is an error but after `ebp_measure_joints`, and zero until the joint's first tick awake since then.
EbpStatus ebp_joint_load(const EbpWorld *world, EbpJointId joint, EbpJointLoad *load);

// Every joint, in an order that is the same in every run.
EbpStatus ebp_joints(EbpWorld *world, const EbpJointId **joints, size_t *count);

// A joint's name.
EbpStatus ebp_joint_name(EbpWorld *world, EbpJointId joint, const char **name);

// Sets its motor. A `max_force` of 0 switches it off.
EbpStatus ebp_set_motor(EbpWorld *world, EbpJointId joint, float speed, float max_force);

// Sets its spring. An `hz` of 0 takes it away.
EbpStatus ebp_set_spring(EbpWorld *world, EbpJointId joint, float hz, float damping);

// Sets its limits. On a distance joint, this winds a rope in or out.
EbpStatus ebp_set_limits(EbpWorld *world, EbpJointId joint, float low, float high);

// Tells a drive where to take the origin of `b`, and to what angle, both in the frame of `a`.
EbpStatus ebp_set_target(EbpWorld *world, EbpJointId joint, EbpVec2 position, float radians);

// One that is so tall.
EbpRagdoll ebp_ragdoll(float height);

// Adds a ragdoll. `parts` may be null.
EbpStatus ebp_add_ragdoll(EbpWorld *world, const EbpRagdoll *ragdoll, EbpRagdollParts *parts);

// The pose of each body that has moved, been added or been placed since this was last called. The first call lists all.
// What sleeps or is fixed is then left out, so the cost follows what moves.
EbpStatus ebp_poses(EbpWorld *world, const EbpPose **poses, size_t *count);

// The pose of one body.
EbpStatus ebp_pose(const EbpWorld *world, EbpBodyId body, EbpPose *pose);

// The outline of every enabled shape and every fluid, and lines for the joints. They are placed as poses are.
EbpStatus ebp_debug_lines(EbpWorld *world, const EbpLine **lines, size_t *count);

// What happened in all the ticks of the last step or advance, in order. There is none if that took no tick, so a game that
// calls this once after each sees every event once. The loop over them may change the world.
EbpStatus ebp_events(EbpWorld *world, const EbpEvent **events, size_t *count);

// Whether each EBP_EVENT_CONTACT_BEGIN has an impact, for damage and for sounds. It is off at first, since in a churning
// heap it can take longer than the step. It changes no motion.
EbpStatus ebp_measure_impacts(EbpWorld *world, bool measure);

// A filter that finds every shape but sensors.
EbpFilter ebp_filter(void);

// The first body on the line between two points. A ray that starts inside a shape hits it at a distance of 0. Like all
// queries, it holds before the first step and right after a change, and gives the same answer on every engine.
EbpStatus ebp_cast_ray(EbpWorld *world, EbpVec2 from, EbpVec2 to, const EbpFilter *filter, EbpHit *hit);

// Where that line first meets each body, the nearest first.
EbpStatus ebp_cast_ray_all(EbpWorld *world, EbpVec2 from, EbpVec2 to, const EbpFilter *filter, const EbpHit **hits, size_t *count);

// The first body that a shape touches as its origin moves between two points. What it touches at the start counts only if
// the move leads into that, so a box can slide along the floor. Only the shape's outline is used.
EbpStatus ebp_cast_shape(EbpWorld *world, const EbpShape *shape, EbpVec2 from, EbpVec2 to, const EbpFilter *filter, EbpHit *hit);

// The bodies that hold a point, such as those under the pointer, in the order of adding.
EbpStatus ebp_overlap_point(EbpWorld *world, EbpVec2 point, const EbpFilter *filter, const EbpBodyId **bodies, size_t *count);

// The bodies that overlap or touch a shape whose origin is at a point.
EbpStatus ebp_overlap_shape(EbpWorld *world, const EbpShape *shape, EbpVec2 at, const EbpFilter *filter, const EbpBodyId **bodies, size_t *count);

// The bodies that a body touches now, within 5 mm, and those that are in its sensors.
EbpStatus ebp_touching(EbpWorld *world, EbpBodyId body, const EbpBodyId **bodies, size_t *count);

// Moves the world onto another engine, at any tick. Ids, velocities and contacts carry over. After an error, the engine
// before it carries on.
//
// `engine` is a name or a path, and any settings: "box2d", "./libmine.so" or "builtin:substeps=8". A name is looked for in
// ENGINEBAY_PATH, in enginebay/engines in the user's data folder, in `engines` beside the executable, and beside that.
//
// A plugin runs in a worker process. That is the game's executable started again, and this library takes it over before
// `main`, so it must be linked to the executable and not opened with `dlopen`. If the plugin crashes, hangs or gives a
// wrong answer, the built-in engine takes over, with EBP_EVENT_ENGINE_FAILED.
EbpStatus ebp_set_engine(EbpWorld *world, const char *engine);

// Lets the engine use so many threads, from 1 to 256. With 1, the default, it starts none. The built-in engine gives the
// same bits with any number. This builds the engine anew, so call it before the first step.
EbpStatus ebp_set_threads(EbpWorld *world, uint32_t count);

// The name of the engine that runs the world, with any settings.
EbpStatus ebp_engine(EbpWorld *world, const char **name);

// What engines have approximated, capped or run without, each once.
EbpStatus ebp_notices(EbpWorld *world, const char *const **notices, size_t *count);

// Makes a world from a scene, a Tiled map or a R.U.B.E export, with the files that it names. It is in the file's units,
// but angles are in radians. It gives the same hash as under `enginebay run`.
EbpStatus ebp_load(const char *path, EbpWorld **world);

// The same from a file's text. It never touches the disk.
EbpStatus ebp_from_text(const char *text, EbpWorld **world);

// The same from several: the first is the level, and the rest are the includes, tilesets and templates that it names.
EbpStatus ebp_from_files(const EbpFile *files, size_t count, EbpWorld **world);

// What the level has that is probably not meant, and what an import has changed or left out.
EbpStatus ebp_warnings(EbpWorld *world, const char *const **warnings, size_t *count);

// The scene's camera.
EbpStatus ebp_camera(const EbpWorld *world, EbpCamera *camera);

// Tells a scene's actions that a key is down or up: "left", "right", "up", "down", or a letter other than f, n and r. It
// may be called in every frame.
EbpStatus ebp_set_key(EbpWorld *world, const char *key, bool down);

// One of the scene's `counters`, such as a score that its actions keep.
EbpStatus ebp_counter(const EbpWorld *world, const char *name, double *value);

// Sets one of those.
EbpStatus ebp_set_counter(EbpWorld *world, const char *name, double value);

// Says where the middle of the view is, for a scene whose `chunks` follow the camera. Only what is near it then moves.
EbpStatus ebp_set_focus(EbpWorld *world, EbpVec2 point);

// Starts a recording. Call it before the first change or step.
EbpStatus ebp_start_recording(EbpWorld *world);

// The recording so far. Write it to a file that ends in `.replay`, and `enginebay` opens it.
EbpStatus ebp_recording(EbpWorld *world, const char **text);

// A scene that starts as the world is now. It is the form in which to save a game.
EbpStatus ebp_to_scene(EbpWorld *world, const char **text);

// Takes a snapshot, which the caller frees. It is an error on an engine without the feature `snapshots`.
EbpStatus ebp_snapshot(EbpWorld *world, EbpSnapshot **snapshot);

// Puts a world back as it was, with its ids and user data. The same calls then give the same ids and the same bits.
//
// `exact` may be null. It becomes false if the snapshot is of a plugin that no longer runs this world. The engine that does
// is then built anew from it, and the run may differ a little.
EbpStatus ebp_restore(EbpWorld *world, const EbpSnapshot *snapshot, bool *exact);

// Reads a snapshot's tick and size.
EbpStatus ebp_snapshot_info(const EbpSnapshot *snapshot, EbpSnapshotInfo *info);

// Frees a snapshot. It may be null.
void ebp_free_snapshot(EbpSnapshot *snapshot);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ENGINEBAY_PHYSICS_H */
