// The part of Joints that deals with gears. They are built last, since their error is that of the whole batch.

#include "joints.hpp"

namespace box2d2 {
namespace {

// Radians that a gear's correction may turn a body by in one step. The host could not tell half a turn from its
// opposite.
constexpr float GREATEST_CORRECTION = 1;

// A b2GearJoint keeps the sum that it finds when it is created.
struct GearConstant : b2GearJoint {
    static float &of(b2Joint &gear) { return static_cast<b2GearJoint &>(gear).*&GearConstant::m_constant; }
};

} // namespace

void Joints::finish_changes() {
    for (uint32_t index : sent_gears) {
        Joint &gear = table.at(index);
        auto [first, second] = sides_of(gear);
        gear.constant = first.value() + second.value() - gear.more.error;
        gear.excess = gear.more.error;
        if (!gear.main.listed) gear.main = create_gear(gear);
    }
    sent_gears.clear();
    if (retyped.empty()) return;
    for (uint32_t index : gears) {
        Joint &gear = table.at(index);
        auto [first, second] = sides_of(gear);
        if (retyped.count(first.a) || retyped.count(first.b) || retyped.count(second.a) || retyped.count(second.b)) {
            destroy_all(gear);
            gear.main = create_gear(gear);
        }
    }
    retyped.clear();
}

std::array<Term, 2> Joints::sides_of(const Joint &gear) {
    const Joint &first = table[gear.more.first], &second = table[gear.more.second];
    return {Term{first.def, first.a, first.b, 1}, Term{second.def, second.a, second.b, gear.more.ratio}};
}

Part Joints::create_gear(Joint &gear) {
    const auto sides = sides_of(gear);
    const auto &[first, second] = sides;
    std::vector<b2Body *> members;
    bool repeats_a_dynamic_body = false;
    for (b2Body *body : {first.b, second.b, first.a, second.a}) {
        if (std::find(members.begin(), members.end(), body) == members.end()) members.push_back(body);
        else repeats_a_dynamic_body |= is_dynamic(body);
    }

    // Box2D's gear asserts that it has two hinges or sliders, and that the second body of each is dynamic.
    auto suits = [](const Term &side, b2Body *own) {
        return side.joint.kind != EbJointKind_WHEEL && side.b == own && is_dynamic(own);
    };
    if (suits(first, gear.a) && suits(second, gear.b) && !repeats_a_dynamic_body) {
        auto def = between<b2GearJointDef>(gear.a, gear.b, gear.def.collide);
        def.joint1 = table[gear.more.first].main.listed, def.joint2 = table[gear.more.second].main.listed;
        def.ratio = gear.more.ratio;
        b2Joint *library = world.CreateJoint(&def);
        GearConstant::of(*library) -= first.value() + second.value() - (gear.constant + gear.excess);
        return {library, nullptr};
    }

    // An island spreads from a dynamic body, and not from a static one.
    auto dynamic = std::find_if(members.begin(), members.end(), is_dynamic);
    if (dynamic == members.end()) return {create_idle_joint(gear.a, gear.b, gear.def.collide), nullptr};
    b2Body *hub = *dynamic;
    members.erase(dynamic);
    gear.helpers.push_back(create_idle_joint(gear.a, gear.b, gear.def.collide));
    for (b2Body *body : members) gear.helpers.push_back(create_idle_joint(hub, body, true));
    return install(std::make_shared<Equation>(between<b2FrictionJointDef>(bodies[EbBodyId{}], hub, true), sides,
                                              gear.constant + gear.excess));
}

// Box2D would correct a gear's whole error at once, so it is told of a part at each step.
void Joints::correct_gear(Joint &gear) {
    float mobility = 0, fastest_spin = 0;
    for (const Term &side : sides_of(gear)) {
        eb::Coordinate coordinate = side.measure(rigid(side.a), rigid(side.b));
        for (auto [gradient, body] : {std::pair(coordinate.a, side.a), std::pair(coordinate.b, side.b)}) {
            mobility += side.weight * side.weight * gradient.mobility(rigid(body));
            fastest_spin =
                std::max(fastest_spin, std::abs(side.weight * gradient.angular) * rigid(body).inverse_inertia);
        }
    }
    float most = fastest_spin > 0 ? GREATEST_CORRECTION * mobility / fastest_spin : b2_maxFloat;
    float part = b2Clamp(gear.excess, -most, most);
    gear.excess -= part;
    if (gear.main.derived) static_cast<Equation &>(*gear.main.derived).constant() -= part;
    else if (gear.main.listed->GetType() == e_gearJoint) GearConstant::of(*gear.main.listed) -= part;
}

} // namespace box2d2
