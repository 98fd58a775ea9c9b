#include "derived_joints.hpp"

// The world clears `m_islandFlag` only for the joints in its list, so each InitVelocityConstraints here clears its own.
// By then its island is built, and no other can reach it.

namespace box2d2 {
namespace {

// Per second: near its target, a motor joint's distance from it decays at this rate. It is Box2D's default factor of
// 0.3 at 60 Hz. A fixed factor would make the joint overshoot further with every substep that is added.
constexpr float CLOSING_RATE = 18;
constexpr float MOST_IN_A_STEP = 0.5f;

// A base class's InitVelocityConstraints with this finds the bodies' places in the island, and pushes nothing.
b2SolverData without_warm_start(b2SolverData data) {
    data.step.warmStarting = false;
    return data;
}

void push_at(b2Velocity &body, float inverse_mass, float inverse_inertia, b2Vec2 arm, b2Vec2 linear, float angular) {
    body.v += inverse_mass * linear;
    body.w += inverse_inertia * (b2Cross(arm, linear) + angular);
}

} // namespace

b2FrictionJoint *create_idle_joint(b2Body *a, b2Body *b, bool collide) {
    auto def = between<b2FrictionJointDef>(a, b, collide);
    return static_cast<b2FrictionJoint *>(a->GetWorld()->CreateJoint(&def));
}

Part install(std::shared_ptr<b2Joint> derived) {
    b2Body *a = derived->GetBodyA(), *b = derived->GetBodyB();
    b2Joint *listed = create_idle_joint(a, b, derived->GetCollideConnected());
    // A new joint's edges are the first of their lists.
    a->GetJointList()->joint = b->GetJointList()->joint = derived.get();
    return {listed, std::move(derived)};
}

float RopePulley::slack(const b2SolverData &data) const {
    auto side = [&](int32 index, b2Vec2 anchor, b2Vec2 ground) {
        const b2Position &body = data.positions[index];
        return (body.c + b2Mul(b2Rot(body.a), anchor) - ground).Length();
    };
    return m_constant - side(m_indexA, m_localAnchorA, m_groundAnchorA) -
           m_ratio * side(m_indexB, m_localAnchorB, m_groundAnchorB);
}

void RopePulley::InitVelocityConstraints(const b2SolverData &data) {
    m_islandFlag = false;
    b2PulleyJoint::InitVelocityConstraints(data);
    free_speed = std::max(slack(data), 0.0f) * data.step.inv_dt;
}

void RopePulley::SolveVelocityConstraints(const b2SolverData &data) {
    b2PulleyJoint::SolveVelocityConstraints(data);
    // That has stopped the rope. Give back what lets it take up its slack, and whatever was a push.
    float excess = std::min(m_impulse, m_mass * free_speed);
    m_impulse -= excess;
    push_at(data.velocities[m_indexA], m_invMassA, m_invIA, m_rA, excess * m_uA, 0);
    push_at(data.velocities[m_indexB], m_invMassB, m_invIB, m_rB, m_ratio * excess * m_uB, 0);
}

bool RopePulley::SolvePositionConstraints(const b2SolverData &data) {
    return slack(data) >= 0 || b2PulleyJoint::SolvePositionConstraints(data);
}

void SlidingFriction::InitVelocityConstraints(const b2SolverData &data) {
    m_islandFlag = false;
    m_localAnchorA = m_bodyA->GetLocalPoint(GetAnchorB());
    b2FrictionJoint::InitVelocityConstraints(data);
}

void AnchoredMotor::InitVelocityConstraints(const b2SolverData &data) {
    m_islandFlag = false;
    const float kept = data.step.warmStarting ? data.step.dtRatio : 0, angular = kept * m_angularImpulse;
    const b2Vec2 linear = kept * m_linearImpulse;
    b2MotorJoint::InitVelocityConstraints(without_warm_start(data));

    m_correctionFactor = std::min(CLOSING_RATE * data.step.dt, MOST_IN_A_STEP);
    m_angularError = std::remainder(m_angularError, eb::TURN);
    m_rB = m_bodyB->GetWorldVector(anchor);
    m_linearError += m_rB;
    m_rA += m_linearError;
    // The two arms have changed, and so has the mass that the force meets.
    b2Mat22 mobility(m_invMassA + m_invMassB, 0, 0, m_invMassA + m_invMassB);
    for (auto [arm, inverse_inertia] : {std::pair(m_rA, m_invIA), std::pair(m_rB, m_invIB)}) {
        mobility.ex -= inverse_inertia * arm.y * arm.Skew();
        mobility.ey += inverse_inertia * arm.x * arm.Skew();
    }
    m_linearMass = mobility.GetInverse();

    m_linearImpulse = linear, m_angularImpulse = angular;
    push_at(data.velocities[m_indexA], m_invMassA, m_invIA, m_rA, -linear, -angular);
    push_at(data.velocities[m_indexB], m_invMassB, m_invIB, m_rB, linear, angular);
}

eb::Coordinate Term::measure(const eb::Rigid &rigid_a, const eb::Rigid &rigid_b) const {
    return joint.kind == EbJointKind_WHEEL ? eb::joint_angle(joint, rigid_a, rigid_b)
                                           : eb::coordinate(joint, rigid_a, rigid_b);
}

Equation::Equation(const b2FrictionJointDef &def, const std::array<Term, 2> &sides, float constant)
    : b2FrictionJoint(&def), terms(sides.begin(), sides.end()), held_sum(constant) {
    for (const Term &term : terms) member(term.a), member(term.b);
}

Equation::Equation(const b2FrictionJointDef &def, const Term &term) : b2FrictionJoint(&def), terms{term} {
    member(term.a), member(term.b);
}

Equation::Member &Equation::member(b2Body *body) {
    auto known = std::find_if(members.begin(), members.end(), [&](const Member &it) { return it.body == body; });
    return known != members.end() ? *known : members.emplace_back(Member{body, 0, {}, {}});
}

float Equation::measure(const b2SolverData &data) {
    for (Member &it : members) {
        it.rigid.position = from_b2(data.positions[it.island_index].c);
        it.rigid.angle = data.positions[it.island_index].a;
        it.gradient = {};
    }
    float sum = 0, mobility = 0;
    for (const Term &term : terms) {
        Member &a = member(term.a), &b = member(term.b);
        eb::Coordinate coordinate = term.measure(a.rigid, b.rigid);
        sum += term.weight * coordinate.value;
        for (auto [total, part] : {std::pair(&a.gradient, coordinate.a), std::pair(&b.gradient, coordinate.b)}) {
            *total = {total->linear + term.weight * part.linear, total->angular + term.weight * part.angular};
        }
        if (&term == &terms.front()) first = coordinate.b;
    }
    for (const Member &it : members) mobility += it.gradient.mobility(it.rigid);
    mass = mobility > 0 ? 1 / mobility : 0;
    return sum;
}

void Equation::push(const b2SolverData &data, float amount) const {
    for (const Member &it : members) {
        data.velocities[it.island_index].v += (amount * it.rigid.inverse_mass) * to_b2(it.gradient.linear);
        data.velocities[it.island_index].w += amount * it.rigid.inverse_inertia * it.gradient.angular;
    }
}

void Equation::InitVelocityConstraints(const b2SolverData &data) {
    m_islandFlag = false;
    // Only Box2D's own joints may read a body's place in the island.
    b2Body *own = m_bodyB;
    for (Member &it : members) {
        m_bodyB = it.body;
        b2FrictionJoint::InitVelocityConstraints(without_warm_start(data));
        it.island_index = m_indexB;
        it.rigid.inverse_mass = m_invMassB, it.rigid.inverse_inertia = m_invIB;
    }
    m_bodyB = own;
    measure(data);
    impulse *= data.step.warmStarting ? data.step.dtRatio : 0;
    push(data, impulse);
}

void Equation::SolveVelocityConstraints(const b2SolverData &data) {
    float rate = -motor.speed;
    for (const Member &it : members) {
        rate += it.gradient.rate(from_b2(data.velocities[it.island_index].v), data.velocities[it.island_index].w);
    }
    float most = held_sum ? b2_maxFloat : motor.max_force * data.step.dt;
    float total = b2Clamp(impulse - mass * rate, -most, most);
    push(data, total - std::exchange(impulse, total));
}

bool Equation::SolvePositionConstraints(const b2SolverData &data) {
    if (!held_sum) return true;
    float error = measure(data) - *held_sum, amount = -mass * error;
    for (const Member &it : members) {
        data.positions[it.island_index].c += (amount * it.rigid.inverse_mass) * to_b2(it.gradient.linear);
        data.positions[it.island_index].a += amount * it.rigid.inverse_inertia * it.gradient.angular;
    }
    return mass == 0 || std::abs(error) < b2_linearSlop;
}

} // namespace box2d2
