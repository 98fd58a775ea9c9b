// The host's joints, each as one or more of Box2D's.
#pragma once

#include <set>

#include "bodies.hpp"
#include "derived_joints.hpp"

namespace box2d2 {

class Joints {
  public:
    Joints(b2World &owner, Bodies &all_bodies) : world(owner), bodies(all_bodies) {}

    void add(const EbJointDef &def, const EbJointSupplement &more);
    void change(const EbJointDef &def, const EbJointSupplement &more);
    void remove(EbJointId id);

    // Notes that the host has changed a body, since its joints depend on its mass, its type and its whole turns.
    void note_change(b2Body *body, bool has_new_type);

    // Builds what depends on the whole batch.
    void finish_changes();

    void prepare_step();

    // Adds the reactions of the last substep, times a factor, to those of the step.
    void gather_reactions(float factor);
    void report_reactions(std::vector<EbJointReaction> &reactions);

  private:
    // What Box2D takes only when it creates a joint.
    struct Layout {
        // Radians: the whole turns that are taken off the joint's angle.
        float turns = 0;
        // Metres that anchor a is moved along the axis.
        float shift = 0;
        // A distance of next to nothing has no direction, so a hinge holds it.
        bool is_pinned = false;
    };

    struct Joint {
        EbJointDef def;
        EbJointSupplement more;
        b2Body *a, *b;
        Layout layout{};
        Part main{};
        // What `main` lacks: the spring of a hinge or a slider, or the motor of a distance joint.
        Part second{};
        // The upper limit of a hinge whose limits are close together.
        Part upper_limit{};
        // A pulley's stops, or the idle joints that keep a gear's bodies in one island. They have no reaction.
        std::vector<b2Joint *> helpers{};
        // What a gear's sum must be, and how far above that Box2D holds it for now.
        float constant = 0, excess = 0;
        b2Vec2 force = b2Vec2_zero;
        float torque = 0;
    };

    static Layout layout_of(const Joint &joint, bool is_placed_anew);
    // `old` is null for a new joint.
    void fit(Joint &joint, const EbJointDef *old, bool is_placed_anew);
    Part create_main(Joint &joint);
    Part create_second(const Joint &joint);
    Part create_pulley(Joint &joint);
    Part create_gear(Joint &joint);
    void correct_gear(Joint &gear);
    std::array<Term, 2> sides_of(const Joint &gear);
    static void tune(const Joint &joint, const EbJointDef *old);
    static void tune_spring(const Joint &joint);
    void destroy(Part &part);
    void destroy_all(Joint &joint);

    b2World &world;
    Bodies &bodies;
    eb::Table<EbJointId, Joint> table;
    // The indices of the joints that have a spring or a motor, and of the gears.
    std::set<uint32_t> powered, gears;
    // This batch's.
    std::vector<uint32_t> sent_gears;
    std::set<const b2Body *> retyped;
};

} // namespace box2d2
