#include "rolling.hpp"

#include "contacts.hpp"
#include "derived_joints.hpp"

namespace box2d2 {

void Brakes::fit(b2World &world, Shapes &shapes, float substep) {
    if (brakes.empty() && !shapes.any_resists_rolling()) return;
    auto radius = [](const Shape &shape) { return is_dynamic(shape.body()) ? shape.def.radius : 0; };
    // A sleeper's contacts count too, since taking its brake away would wake it.
    for (b2Contact *contact = world.GetContactList(); contact; contact = contact->GetNext()) {
        if (!is_solid(*contact)) continue;
        const Shape &a = shapes.of(contact->GetFixtureA()), &b = shapes.of(contact->GetFixtureB());
        float arm = std::max(a.more.rolling_resistance, b.more.rolling_resistance) * std::max(radius(a), radius(b));
        if (arm == 0) continue;
        uint64_t key = eb::pair_key(a.def.id.index, b.def.id.index);
        Brake &brake = brakes[key];
        if (!brake.joint) {
            brake.joint = create_idle_joint(a.body(), b.body(), true);
            keys[brake.joint] = key;
        }
        float impulse = 0;
        const b2Manifold &manifold = *contact->GetManifold();
        for (int k = 0; k < manifold.pointCount; k++) impulse += manifold.points[k].normalImpulse;
        brake.torque = brake.torque.value_or(0) + arm * impulse / substep;
    }
    for (auto entry = brakes.begin(); entry != brakes.end();) {
        Brake &brake = (entry++)->second;
        if (std::optional<float> torque = std::exchange(brake.torque, std::nullopt)) {
            // Box2D asserts that it is finite.
            brake.joint->SetMaxTorque(std::fmin(*torque, b2_maxFloat));
        } else {
            b2Joint *joint = brake.joint;
            SayGoodbye(joint);
            world.DestroyJoint(joint);
        }
    }
}

void Brakes::SayGoodbye(b2Joint *joint) {
    if (auto key = keys.extract(joint)) brakes.erase(key.mapped());
}

} // namespace box2d2
