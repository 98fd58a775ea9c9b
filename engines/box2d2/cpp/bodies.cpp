#include "bodies.hpp"

#include <unordered_set>

namespace box2d2 {
namespace {

// Box2D does not say when it caps a speed, so one that is within this factor of the cap counts as capped.
constexpr float AT_THE_CAP = 0.9999f;

b2BodyType body_type(EbBodyKind kind) {
    if (kind == EbBodyKind_DYNAMIC) return b2_dynamicBody;
    return kind == EbBodyKind_KINEMATIC ? b2_kinematicBody : b2_staticBody;
}

void set_velocity(b2Body *body, const EbBodyState &state) {
    body->SetLinearVelocity(to_b2(state.velocity));
    body->SetAngularVelocity(body->IsFixedRotation() ? 0 : state.spin);
}

// Box2D would stop a slow kinematic body by putting it to sleep.
void allow_sleep(b2Body *body, bool can_sleep) {
    bool moves = body->GetLinearVelocity() != b2Vec2_zero || body->GetAngularVelocity() != 0;
    body->SetSleepingAllowed(can_sleep && !(body->GetType() == b2_kinematicBody && moves));
}

bool is_sleeper(const b2Body *body) { return body->GetType() != b2_staticBody && !body->IsAwake(); }

// Wakes the sleepers near a body, and lists them.
struct Rouser : b2QueryCallback {
    std::vector<b2Body *> roused;

    void rouse(b2Body *body) {
        if (!is_sleeper(body)) return;
        body->SetAwake(true);
        roused.push_back(body);
    }

    void rouse_near(b2Body *body) {
        if (!body->IsEnabled()) return;
        for (b2Fixture *fixture = body->GetFixtureList(); fixture; fixture = fixture->GetNext()) {
            body->GetWorld()->QueryAABB(this, fixture->GetAABB(0));
        }
    }

    bool ReportFixture(b2Fixture *fixture) override {
        rouse(fixture->GetBody());
        return true;
    }
};

} // namespace

Bodies::Bodies(b2World &owner, Shapes &all_shapes) : world(owner), shapes(all_shapes) {
    b2BodyDef def;
    ground = world.CreateBody(&def);
}

void Bodies::add(const EbBodyDef &def) {
    const EbBodyState &state = def.state;
    const EbBodyProperties &properties = def.properties;
    b2BodyDef library;
    library.type = body_type(properties.kind);
    library.position = to_b2(state.position);
    library.angle = state.angle;
    library.enabled = properties.enabled;
    b2Body *handle = world.CreateBody(&library);
    impose(table.add(state.id, {state.id, handle, properties, state.asleep != 0}));
    set_velocity(handle, state);
    allow_sleep(handle, properties.can_sleep);
    // Box2D wakes all that an awake kinematic body touches, even one that stands still.
    bool starts_asleep = state.asleep || handle->GetType() == b2_kinematicBody;
    if (starts_asleep && handle->IsSleepingAllowed() && world.GetAllowSleeping()) handle->SetAwake(false);
    if (!handle->IsAwake()) added_still.push_back(handle);
}

void Bodies::change(const EbBodyChange &change) {
    Body &body = table[change.state.id];
    b2Body *handle = body.handle;
    wake_touching(handle);
    if (change.properties_changed) {
        body.properties = change.properties;
        if (handle->GetType() != body_type(body.properties.kind))
            shapes.set_type(handle, body_type(body.properties.kind));
        impose(body);
    }
    if (change.state_changed) {
        handle->SetTransform(to_b2(change.state.position), change.state.angle);
        set_velocity(handle, change.state);
    }
    handle->SetEnabled(body.properties.enabled);
    allow_sleep(handle, body.properties.can_sleep);
    handle->SetAwake(true);
    body.is_asleep = false;
    if (!handle->IsAwake()) changed_still.push_back(handle);
}

void Bodies::remove(EbBodyId id) {
    b2Body *handle = table.remove(id).handle;
    std::vector<EbShapeId> its_shapes = shapes.on(handle);
    // This wakes what it touches. The contact listener still reads the shapes.
    world.DestroyBody(handle);
    for (EbShapeId shape : its_shapes) shapes.remove(shape);
}

void Bodies::resurface(b2Body *body) { resurfaced.push_back(body); }

void Bodies::finish_changes() {
    std::unordered_set<b2Body *> seen;
    for (b2Body *body : resurfaced) {
        if (!seen.insert(body).second) continue;
        body->SetAwake(true);
        wake_touching(body);
        for (b2ContactEdge *edge = body->GetContactList(); edge; edge = edge->next) {
            edge->contact->ResetFriction();
            edge->contact->ResetRestitution();
        }
        if (!body->IsAwake()) changed_still.push_back(body);
    }
    // Only a move makes Box2D look for new pairs before the step, which new filters and lost joints may allow.
    ground->SetTransform(b2Vec2_zero, 0);
    collide_sleepers();
    for (b2Body *body : changed_still) wake_touching(body);
    resurfaced.clear(), added_still.clear(), changed_still.clear();
}

// Box2D updates no contact between bodies that are static or asleep. A pile that arrives asleep would have no touches,
// and would hang in the air when its support goes. So the sleepers are woken for one step of no time.
void Bodies::collide_sleepers() {
    const bool is_first_batch = !std::exchange(has_collided, true);
    if (!world.GetAllowSleeping()) return;
    Rouser rouser;
    for (b2Body *body : added_still) rouser.rouse(body);
    if (!is_first_batch) {
        for (b2Body *body : added_still) rouser.rouse_near(body);
        for (b2Body *body : changed_still) rouser.rouse_near(body);
    }
    if (rouser.roused.empty()) return;
    // A contact that begins wakes both of its bodies.
    table.for_each([&](Body &body) {
        if (is_sleeper(body.handle)) rouser.roused.push_back(body.handle);
    });
    world.Step(0, 0, 0);
    for (b2Body *body : rouser.roused) body->SetAwake(false);
}

void Bodies::wake_all() {
    table.for_each([](Body &body) { body.handle->SetAwake(true); });
}

void Bodies::wake_touching(b2Body *body) {
    for (b2ContactEdge *edge = body->GetContactList(); edge; edge = edge->next) {
        if (edge->contact->GetManifold()->pointCount > 0) edge->other->SetAwake(true);
    }
}

void Bodies::impose(const Body &body) {
    const EbBodyProperties &properties = body.properties;
    body.handle->SetGravityScale(properties.gravity_scale);
    body.handle->SetBullet(properties.bullet);
    body.handle->SetFixedRotation(properties.fixed_rotation);
    // Last, since a new type or rotation lock makes Box2D compute the mass from the fixtures.
    b2MassData mass{properties.mass, b2Vec2_zero, properties.inertia};
    body.handle->SetMassData(&mass);
    if (substep > 0) set_damping(body);
}

void Bodies::set_damping(const Body &body) {
    body.handle->SetLinearDamping(eb::implicit_damping(body.properties.linear_damping, substep));
    body.handle->SetAngularDamping(eb::implicit_damping(body.properties.angular_damping, substep));
}

void Bodies::set_substep(float seconds) {
    if (std::exchange(substep, seconds) != seconds) table.for_each([&](Body &body) { set_damping(body); });
}

Bodies::Motion Bodies::report(std::vector<EbBodyState> &states) {
    const float fastest = AT_THE_CAP * b2_maxTranslation / substep,
                fastest_spin = AT_THE_CAP * b2_maxRotation / substep;
    Motion motion;
    table.for_each([&](Body &body) {
        if (body.properties.kind == EbBodyKind_STATIC || !body.properties.enabled) return;
        const b2Body &handle = *body.handle;
        bool was_asleep = std::exchange(body.is_asleep, !handle.IsAwake());
        if (was_asleep && body.is_asleep) return;
        b2Vec2 velocity = handle.GetLinearVelocity();
        float spin = handle.GetAngularVelocity();
        motion.is_speed_capped |= velocity.LengthSquared() >= fastest * fastest;
        motion.is_spin_capped |= std::abs(spin) >= fastest_spin;
        states.push_back(
            {body.id, from_b2(handle.GetPosition()), handle.GetAngle(), from_b2(velocity), spin, body.is_asleep});
    });
    return motion;
}

size_t Bodies::awake_count() {
    size_t count = 0;
    table.for_each([&](Body &body) { count += body.handle->IsAwake() && body.handle->IsEnabled(); });
    return count;
}

} // namespace box2d2
