// Joints that derive from Box2D's own, where those differ from the host's or cannot express them.
//
// A world creates only its own kinds of joint, but its solver finds them through the public edge lists of their
// bodies. So each of these takes over the two edges of an idle joint, and Box2D solves it with the rest of the island.
#pragma once

#include <array>

#include "convert.hpp"

namespace box2d2 {

// One of Box2D's joints, or a derived one that is solved in its place.
struct Part {
    b2Joint *listed = nullptr;
    std::shared_ptr<b2Joint> derived;

    b2Joint *solved() const { return derived ? derived.get() : listed; }
};

template <class Def> Def between(b2Body *a, b2Body *b, bool collide) {
    Def def;
    def.bodyA = a, def.bodyB = b;
    def.collideConnected = collide;
    return def;
}

// A joint with no effect but that its bodies share an island, and that they may or may not collide.
b2FrictionJoint *create_idle_joint(b2Body *a, b2Body *b, bool collide);

// Hands a derived joint to the solver.
Part install(std::shared_ptr<b2Joint> derived);

// A b2PulleyJoint whose rope can go slack. Box2D's own also pushes.
class RopePulley final : public b2PulleyJoint {
  public:
    explicit RopePulley(const b2PulleyJointDef &def) : b2PulleyJoint(&def) {}

    // The tension on the first side, along x. Box2D gives that of the second, and none near its ground point.
    b2Vec2 GetReactionForce(float inv_dt) const override { return {inv_dt * m_impulse, 0}; }

  private:
    void InitVelocityConstraints(const b2SolverData &data) override;
    void SolveVelocityConstraints(const b2SolverData &data) override;
    bool SolvePositionConstraints(const b2SolverData &data) override;
    float slack(const b2SolverData &data) const;

    // Metres a second at which the rope may pay out in this step.
    float free_speed = 0;
};

// A b2FrictionJoint whose force acts at anchor b on both bodies, wherever that has slid to.
class SlidingFriction final : public b2FrictionJoint {
  public:
    explicit SlidingFriction(const b2FrictionJointDef &def) : b2FrictionJoint(&def) {}

  private:
    void InitVelocityConstraints(const b2SolverData &data) override;
};

// A b2MotorJoint that drives an anchor of b and not its origin, and turns the shorter way.
class AnchoredMotor final : public b2MotorJoint {
  public:
    AnchoredMotor(const b2MotorJointDef &def, b2Vec2 anchor_b) : b2MotorJoint(&def), anchor(anchor_b) {}

  private:
    void InitVelocityConstraints(const b2SolverData &data) override;

    b2Vec2 anchor;
};

// The coordinate of one of the host's joints, times a weight.
struct Term {
    EbJointDef joint;
    b2Body *a, *b;
    float weight;

    // As a gear counts it, which for a wheel joint is the angle.
    eb::Coordinate measure(const eb::Rigid &rigid_a, const eb::Rigid &rigid_b) const;
    float value() const { return weight * measure(rigid(a), rigid(b)).value; }
};

// One equation on the sum of one or two terms. All their bodies must be in the island of the two that `def` names.
class Equation final : public b2FrictionJoint {
  public:
    // A gear: the sum stays at `constant`. b2GearJoint loses impulses if a dynamic body comes twice.
    Equation(const b2FrictionJointDef &def, const std::array<Term, 2> &sides, float constant);

    // A winch: the term changes at the motor's speed.
    Equation(const b2FrictionJointDef &def, const Term &term);
    void set_motor(const EbMotor &values) { motor = values; }

    float &constant() { return *held_sum; }

    // What it puts on the first term.
    b2Vec2 GetReactionForce(float inv_dt) const override { return (inv_dt * impulse) * to_b2(first.linear); }
    float GetReactionTorque(float inv_dt) const override { return eb::length(first.linear) > 0 ? 0 : inv_dt * impulse; }

  private:
    // Each body of the terms, once.
    struct Member {
        b2Body *body;
        int32 island_index;
        eb::Rigid rigid;
        eb::Gradient gradient;
    };

    void InitVelocityConstraints(const b2SolverData &data) override;
    void SolveVelocityConstraints(const b2SolverData &data) override;
    bool SolvePositionConstraints(const b2SolverData &data) override;
    Member &member(b2Body *body);
    // Finds the gradients and the mass at the solver's positions, and returns the sum.
    float measure(const b2SolverData &data);
    void push(const b2SolverData &data, float amount) const;

    std::vector<Term> terms;
    std::vector<Member> members;
    std::optional<float> held_sum;
    EbMotor motor{};
    eb::Gradient first{};
    float mass = 0, impulse = 0;
};

} // namespace box2d2
