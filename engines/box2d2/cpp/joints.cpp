#include "joints.hpp"

namespace box2d2 {
namespace {

// Metres, for a distance that has no bound. Box2D's own FLT_MAX overflows in its solver.
constexpr float UNBOUNDED = 1e12f;

// Metres of rope that are left on a side whose load is drawn all the way up. Box2D drops a side of 5 cm or less.
constexpr float SHORTEST_SIDE = 10.2f * b2_linearSlop;

// Metres or radians a second. A motor that is slower than this, and than half of its speed, has stalled.
constexpr float STALLED = 1e-4f;

// Box2D keeps every length of a distance joint above 5 mm, which would stop a rope or a spring at its own anchor.
struct Lengths : b2DistanceJoint {
    static void set(b2DistanceJoint &joint, float rest, float least, float most) {
        // These forget the impulses of the old lengths.
        joint.SetLength(rest), joint.SetMaxLength(most), joint.SetMinLength(least);
        joint.*&Lengths::m_length = rest, joint.*&Lengths::m_minLength = least, joint.*&Lengths::m_maxLength = most;
    }
};

b2Vec2 axis_of(const EbJointDef &def) { return b2Rot(def.frame_a.angle).GetXAxis(); }

// Anchor a is moved by `shift` along the axis.
template <class Def> Def anchored(const EbJointDef &joint, b2Body *a, b2Body *b, float shift = 0) {
    Def def = between<Def>(a, b, joint.collide);
    def.localAnchorA = to_b2(joint.frame_a.anchor) + shift * axis_of(joint);
    def.localAnchorB = to_b2(joint.frame_b.anchor);
    return def;
}

// The difference of the bodies' angles at which the joint's angle is `angle`.
float reference_angle(const EbJointDef &def, float angle) { return def.frame_a.angle - def.frame_b.angle + angle; }

template <class Library> Library &as(const Part &part) { return *static_cast<Library *>(part.solved()); }

// Box2D takes limits that are within twice its slop for one point, but only in its position solver. A body between them
// then has a speed and goes nowhere.
bool has_narrow_limits(const EbJointDef &def) {
    float slop = def.kind == EbJointKind_REVOLUTE ? b2_angularSlop : b2_linearSlop;
    return def.limit.enabled && def.limit.high - def.limit.low < 2.1f * slop;
}

// Such a hinge gets each limit from a joint of its own.
bool has_split_limits(const EbJointDef &def) {
    return def.kind == EbJointKind_REVOLUTE && has_narrow_limits(def) && def.limit.low < def.limit.high;
}

template <class Library> void set_limit_and_speed(Library &joint, const EbJointDef &def, float shift) {
    float low = def.limit.low - shift, high = std::max(low, def.limit.high - shift);
    if (has_split_limits(def)) high += b2_pi;
    else if (def.kind != EbJointKind_REVOLUTE && has_narrow_limits(def)) low = high = 0;
    joint.EnableLimit(def.limit.enabled);
    if (def.limit.enabled) joint.SetLimits(low, high);
    joint.EnableMotor(def.motor.enabled);
    joint.SetMotorSpeed(def.motor.speed);
}

template <class Library> void set_spring(Library &joint, eb::Stiffness spring) {
    joint.SetStiffness(spring.stiffness);
    joint.SetDamping(spring.damping);
}

// Box2D's setters wake a joint's bodies, but adding a joint must not.
class SleepGuard {
  public:
    explicit SleepGuard(std::initializer_list<b2Body *> bodies) {
        for (b2Body *body : bodies) {
            if (!body->IsAwake()) sleepers.push_back(body);
        }
    }
    SleepGuard(const SleepGuard &) = delete;
    ~SleepGuard() {
        for (b2Body *body : sleepers) body->SetAwake(false);
    }

  private:
    std::vector<b2Body *> sleepers;
};

} // namespace

void Joints::add(const EbJointDef &def, const EbJointSupplement &more) {
    Joint &joint = table.add(def.id, {def, more, bodies[def.a], bodies[def.b]});
    if (joint.a == joint.b) throw eb::Error("a joint needs two different bodies");
    SleepGuard guard{joint.a, joint.b};
    fit(joint, nullptr, true);
}

void Joints::change(const EbJointDef &def, const EbJointSupplement &more) {
    Joint &joint = table[def.id];
    const EbJointDef old = std::exchange(joint.def, def);
    joint.more = more;
    if (def.kind == EbJointKind_GEAR || def.kind == EbJointKind_PULLEY) destroy_all(joint);
    fit(joint, &old, false);
    joint.a->SetAwake(true), joint.b->SetAwake(true);
}

void Joints::remove(EbJointId id) {
    Joint joint = table.remove(id);
    destroy_all(joint);
    powered.erase(id.index), gears.erase(id.index);
    if (joint.def.collide || eb::is_world(joint.def.a)) return;
    // Only this makes Box2D look again for the pairs that the joint kept apart.
    b2Body *body = is_dynamic(joint.b) ? joint.b : joint.a;
    for (b2Fixture *fixture = body->GetFixtureList(); fixture; fixture = fixture->GetNext()) fixture->Refilter();
}

void Joints::note_change(b2Body *body, bool has_new_type) {
    if (has_new_type) retyped.insert(body);
    // Fitting a joint may change the list, so it is read first. Only a joint's main part has user data.
    std::vector<uintptr_t> indices;
    for (b2JointEdge *edge = body->GetJointList(); edge; edge = edge->next) {
        if (uintptr_t tag = edge->joint->GetUserData().pointer) indices.push_back(tag - 1);
    }
    for (uintptr_t index : indices) {
        Joint &joint = table.at(index);
        fit(joint, &joint.def, true);
        // A static body passes no waking on.
        joint.a->SetAwake(true), joint.b->SetAwake(true);
    }
}

Joints::Layout Joints::layout_of(const Joint &joint, bool is_placed_anew) {
    const EbJointDef &def = joint.def;
    const EbLimit &limit = def.limit;
    Layout layout = joint.layout;
    // Box2D never wraps an angle, so it would unwind a rigid joint that the host has placed whole turns away.
    if (is_placed_anew) {
        float angle = eb::joint_angle(def, rigid(joint.a), rigid(joint.b)).value, allowed = angle;
        if (def.kind == EbJointKind_WELD || def.kind == EbJointKind_PRISMATIC) allowed = 0;
        if (def.kind == EbJointKind_REVOLUTE && limit.enabled) allowed = b2Clamp(angle, limit.low, limit.high);
        if (std::abs(angle - layout.turns - allowed) > b2_pi)
            layout.turns = eb::TURN * std::round((angle - allowed) / eb::TURN);
    }
    // A wheel's spring rests at zero. So does a slider or a wheel whose limits are within 1 cm of each other.
    if (def.kind == EbJointKind_PRISMATIC || def.kind == EbJointKind_WHEEL) {
        layout.shift = def.kind == EbJointKind_WHEEL && def.spring.enabled ? def.spring.target : 0;
        if (has_narrow_limits(def)) layout.shift = (limit.low + limit.high) / 2;
    }
    float longest = eb::is_rod(def) ? def.length : limit.enabled ? limit.high : UNBOUNDED;
    layout.is_pinned = def.kind == EbJointKind_DISTANCE && longest <= b2_linearSlop;
    return layout;
}

// A part is replaced only if it must be, since a new one has no impulses to start from.
void Joints::fit(Joint &joint, const EbJointDef *old, bool is_placed_anew) {
    const EbJointDef &def = joint.def;
    if (def.kind == EbJointKind_GEAR) {
        gears.insert(def.id.index);
        sent_gears.push_back(def.id.index);
        return;
    }
    const Layout before = std::exchange(joint.layout, layout_of(joint, is_placed_anew)), &now = joint.layout;
    if (now.turns != before.turns || now.shift != before.shift || now.is_pinned != before.is_pinned) destroy_all(joint);
    if (!joint.main.listed) {
        joint.main = create_main(joint);
        joint.main.solved()->GetUserData().pointer = uintptr_t{def.id.index} + 1;
        old = nullptr;
    }

    bool has_spring = def.spring.enabled && (def.kind == EbJointKind_REVOLUTE || def.kind == EbJointKind_PRISMATIC);
    bool has_winch = def.motor.enabled && def.kind == EbJointKind_DISTANCE && !now.is_pinned;
    if (has_spring ? old && old->spring.target != def.spring.target : !has_winch) destroy(joint.second);
    if ((has_spring || has_winch) && !joint.second.listed) joint.second = create_second(joint);
    if (!has_split_limits(def)) destroy(joint.upper_limit);
    else if (!joint.upper_limit.listed) joint.upper_limit = create_main(joint);

    tune(joint, old);
    tune_spring(joint);
    if (def.spring.enabled || def.motor.enabled) powered.insert(def.id.index);
    else powered.erase(def.id.index);
}

Part Joints::create_main(Joint &joint) {
    const EbJointDef &def = joint.def;
    b2Body *a = joint.a, *b = joint.b;
    const float reference = reference_angle(def, joint.layout.turns);
    auto create = [&](const b2JointDef &library) { return Part{world.CreateJoint(&library), nullptr}; };
    switch (def.kind) {
    case EbJointKind_DISTANCE:
        if (joint.layout.is_pinned) return create(anchored<b2RevoluteJointDef>(def, a, b));
        return create(anchored<b2DistanceJointDef>(def, a, b));
    case EbJointKind_REVOLUTE: {
        auto hinge = anchored<b2RevoluteJointDef>(def, a, b);
        hinge.referenceAngle = reference;
        return create(hinge);
    }
    case EbJointKind_PRISMATIC: {
        auto slider = anchored<b2PrismaticJointDef>(def, a, b, joint.layout.shift);
        slider.localAxisA = axis_of(def);
        slider.referenceAngle = reference;
        return create(slider);
    }
    case EbJointKind_WELD: {
        auto weld = anchored<b2WeldJointDef>(def, a, b);
        weld.referenceAngle = reference;
        return create(weld);
    }
    case EbJointKind_WHEEL: {
        auto wheel = anchored<b2WheelJointDef>(def, a, b, joint.layout.shift);
        wheel.localAxisA = axis_of(def);
        return create(wheel);
    }
    case EbJointKind_PULLEY:
        return create_pulley(joint);
    case EbJointKind_MOTOR:
        return install(
            std::make_shared<AnchoredMotor>(between<b2MotorJointDef>(a, b, def.collide), to_b2(def.frame_b.anchor)));
    case EbJointKind_FRICTION:
        return install(std::make_shared<SlidingFriction>(anchored<b2FrictionJointDef>(def, a, b)));
    default:
        throw eb::Error("there is no joint of kind " + std::to_string(def.kind), EbStatus_UNSUPPORTED);
    }
}

// A soft weld is a hinge with a spring, and a wheel joint has a spring along its axis.
Part Joints::create_second(const Joint &joint) {
    const EbJointDef &def = joint.def;
    if (def.kind == EbJointKind_DISTANCE) {
        auto ends = between<b2FrictionJointDef>(joint.a, joint.b, def.collide);
        return install(std::make_shared<Equation>(ends, Term{def, joint.a, joint.b, 1}));
    }
    if (def.kind == EbJointKind_REVOLUTE) {
        auto weld = anchored<b2WeldJointDef>(def, joint.a, joint.b);
        weld.referenceAngle = reference_angle(def, joint.layout.turns + def.spring.target);
        return {world.CreateJoint(&weld), nullptr};
    }
    auto wheel = anchored<b2WheelJointDef>(def, joint.a, joint.b, def.spring.target);
    wheel.localAxisA = axis_of(def);
    return {world.CreateJoint(&wheel), nullptr};
}

Part Joints::create_pulley(Joint &joint) {
    auto pulley = anchored<b2PulleyJointDef>(joint.def, joint.a, joint.b);
    pulley.groundAnchorA = to_b2(joint.more.ground_a), pulley.groundAnchorB = to_b2(joint.more.ground_b);
    pulley.lengthA = joint.more.rope, pulley.ratio = joint.more.ratio;
    if (!(pulley.ratio > 0)) throw eb::Error("a pulley's ratio must be positive");
    b2Body *ground = bodies[EbBodyId{}];
    auto add_stop = [&](b2Body *body, b2Vec2 anchor, b2Vec2 end) {
        auto stop = between<b2DistanceJointDef>(ground, body, true);
        stop.localAnchorA = end, stop.localAnchorB = anchor;
        stop.minLength = SHORTEST_SIDE, stop.maxLength = UNBOUNDED;
        if (body != ground) joint.helpers.push_back(world.CreateJoint(&stop));
    };
    add_stop(joint.a, pulley.localAnchorA, pulley.groundAnchorA);
    add_stop(joint.b, pulley.localAnchorB, pulley.groundAnchorB);
    return install(std::make_shared<RopePulley>(pulley));
}

void Joints::tune(const Joint &joint, const EbJointDef *old) {
    const EbJointDef &def = joint.def;
    auto set_strength = [&](auto &library) {
        // Box2D asserts that these are finite.
        library.SetMaxForce(std::fmin(joint.more.max_force, b2_maxFloat));
        library.SetMaxTorque(std::fmin(joint.more.max_torque, b2_maxFloat));
    };
    switch (def.kind) {
    case EbJointKind_DISTANCE: {
        if (joint.layout.is_pinned) break;
        auto &library = as<b2DistanceJoint>(joint.main);
        float least = def.limit.enabled && def.limit.low > 0 ? def.limit.low : -UNBOUNDED;
        float most = def.limit.enabled ? std::min(def.limit.high, UNBOUNDED) : UNBOUNDED;
        if (eb::is_rod(def)) least = most = def.length;
        bool is_same = old && old->length == def.length && !old->spring.enabled == !def.spring.enabled &&
                       library.GetMinLength() == least && library.GetMaxLength() == most;
        if (!is_same) Lengths::set(library, def.length, least, most);
        if (joint.second.listed) as<Equation>(joint.second).set_motor(def.motor);
        break;
    }
    case EbJointKind_REVOLUTE:
        set_limit_and_speed(as<b2RevoluteJoint>(joint.main), def, 0);
        as<b2RevoluteJoint>(joint.main).SetMaxMotorTorque(def.motor.max_force);
        if (joint.upper_limit.listed) {
            as<b2RevoluteJoint>(joint.upper_limit).EnableLimit(true);
            as<b2RevoluteJoint>(joint.upper_limit).SetLimits(def.limit.high - b2_pi, def.limit.high);
        }
        break;
    case EbJointKind_PRISMATIC:
        set_limit_and_speed(as<b2PrismaticJoint>(joint.main), def, joint.layout.shift);
        as<b2PrismaticJoint>(joint.main).SetMaxMotorForce(def.motor.max_force);
        break;
    case EbJointKind_WHEEL:
        set_limit_and_speed(as<b2WheelJoint>(joint.main), def, joint.layout.shift);
        as<b2WheelJoint>(joint.main).SetMaxMotorTorque(def.motor.max_force);
        break;
    case EbJointKind_MOTOR: {
        auto &library = as<b2MotorJoint>(joint.main);
        library.SetLinearOffset(to_b2(def.frame_a.anchor + eb::rotated(joint.more.target.anchor, def.frame_a.angle)));
        library.SetAngularOffset(reference_angle(def, joint.more.target.angle));
        set_strength(library);
        break;
    }
    case EbJointKind_FRICTION:
        set_strength(as<b2FrictionJoint>(joint.main));
        break;
    }
}

void Joints::tune_spring(const Joint &joint) {
    eb::Stiffness spring = eb::stiffness(joint.def, rigid(joint.a), rigid(joint.b));
    for (b2Joint *part : {joint.main.listed, joint.second.listed}) {
        b2JointType type = part ? part->GetType() : e_unknownJoint;
        if (type == e_distanceJoint) set_spring(*static_cast<b2DistanceJoint *>(part), spring);
        if (type == e_weldJoint) set_spring(*static_cast<b2WeldJoint *>(part), spring);
        if (type == e_wheelJoint) set_spring(*static_cast<b2WheelJoint *>(part), spring);
    }
}

void Joints::prepare_step() {
    for (uint32_t index : gears) {
        Joint &gear = table.at(index);
        if (gear.excess != 0 && (gear.a->IsAwake() || gear.b->IsAwake())) correct_gear(gear);
    }
    for (uint32_t index : powered) {
        const Joint &joint = table.at(index);
        const EbJointDef &def = joint.def;
        b2Body *a = joint.a, *b = joint.b;
        if (!a->IsAwake() && !b->IsAwake()) continue;
        // The mass along a line depends on the pose.
        if (def.spring.enabled && def.kind != EbJointKind_REVOLUTE && def.kind != EbJointKind_WELD) tune_spring(joint);
        if (!def.motor.enabled || def.motor.speed == 0) continue;
        // Box2D would stop a slow motor by putting its bodies to sleep.
        eb::Coordinate driven = Term{def, a, b, 1}.measure(rigid(a), rigid(b));
        float rate = driven.a.rate(from_b2(a->GetLinearVelocity()), a->GetAngularVelocity()) +
                     driven.b.rate(from_b2(b->GetLinearVelocity()), b->GetAngularVelocity());
        if (std::abs(rate) > std::min(STALLED, std::abs(def.motor.speed) / 2)) keep_awake(a), keep_awake(b);
    }
}

void Joints::gather_reactions(float factor) {
    table.for_each([&](Joint &joint) {
        if (!joint.a->IsAwake() && !joint.b->IsAwake()) return;
        for (b2Joint *part : {joint.main.solved(), joint.second.solved(), joint.upper_limit.solved()}) {
            if (!part) continue;
            // A joint that was woken too late to be solved has not yet set its directions.
            if (b2Vec2 force = part->GetReactionForce(factor); force.IsValid()) joint.force += force;
            if (float torque = part->GetReactionTorque(factor); b2IsValid(torque)) joint.torque += torque;
        }
    });
}

void Joints::report_reactions(std::vector<EbJointReaction> &reactions) {
    table.for_each([&](Joint &joint) {
        b2Vec2 sum = std::exchange(joint.force, b2Vec2_zero);
        float force = std::hypot(sum.x, sum.y), torque = std::abs(std::exchange(joint.torque, 0));
        // A rack's reaction is a force alone. Box2D adds that force's moment about the body's centre.
        if (joint.def.kind == EbJointKind_GEAR && table[joint.more.first].def.kind == EbJointKind_PRISMATIC) torque = 0;
        if (joint.a->IsAwake() || joint.b->IsAwake()) reactions.push_back({joint.def.id, force, torque});
    });
}

void Joints::destroy(Part &part) {
    if (part.listed) world.DestroyJoint(part.listed);
    part = {};
}

void Joints::destroy_all(Joint &joint) {
    destroy(joint.main), destroy(joint.second), destroy(joint.upper_limit);
    for (b2Joint *helper : joint.helpers) world.DestroyJoint(helper);
    joint.helpers.clear();
}

} // namespace box2d2
