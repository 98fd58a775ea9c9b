#include "contacts.hpp"

namespace box2d2 {
namespace {

bool needs_pre_solve(b2Contact *contact) {
    b2Fixture *a = contact->GetFixtureA(), *b = contact->GetFixtureB();
    return (Shapes::needs_pre_solve(a) || Shapes::needs_pre_solve(b)) && !a->IsSensor() && !b->IsSensor();
}

} // namespace

bool Contacts::ShouldCollide(b2Fixture *a, b2Fixture *b) {
    return !(a->IsSensor() && b->IsSensor()) && eb::may_meet(shapes.of(a).def.surface, shapes.of(b).def.surface);
}

void Contacts::BeginContact(b2Contact *contact) {
    // PreSolve comes next.
    if (needs_pre_solve(contact)) suspended.insert(contact);
    else count(contact, true);
}

void Contacts::EndContact(b2Contact *contact) {
    one_way.forget(*contact);
    if (!suspended.erase(contact)) count(contact, false);
}

void Contacts::PreSolve(b2Contact *contact, const b2Manifold *) {
    if (!needs_pre_solve(contact)) return;
    const Shape &a = shapes.of(contact->GetFixtureA()), &b = shapes.of(contact->GetFixtureB());
    bool holds = !is_ghost(*contact);
    if (holds && (a.is_one_way() || b.is_one_way())) holds = one_way.holds(*contact, a, b);
    else one_way.forget(*contact);

    contact->SetEnabled(holds);
    if (holds ? suspended.erase(contact) : suspended.insert(contact).second) count(contact, holds);

    contact->SetTangentSpeed(a.more.surface_speed + b.more.surface_speed);
    if (holds && contact->GetTangentSpeed() != 0) keep_awake(a.body()), keep_awake(b.body());
}

void Contacts::count(b2Contact *contact, bool begins) {
    EbShapeId a = shapes.of(contact->GetFixtureA()).def.id, b = shapes.of(contact->GetFixtureB()).def.id;
    if (begins) touches.begin(a, b);
    else touches.end(a, b);
}

void Contacts::report(b2World &world, float substep, std::vector<EbContactPoint> &points) {
    for (b2Contact *contact = world.GetContactList(); contact; contact = contact->GetNext()) {
        b2Fixture *a = contact->GetFixtureA(), *b = contact->GetFixtureB();
        if (!is_solid(*contact) || !(a->GetBody()->IsAwake() || b->GetBody()->IsAwake())) continue;
        const b2Manifold &manifold = *contact->GetManifold();
        b2WorldManifold placed;
        contact->GetWorldManifold(&placed);
        for (int k = 0; k < manifold.pointCount; k++) {
            points.push_back({shapes.of(a).def.id, shapes.of(b).def.id, from_b2(placed.points[k]),
                              from_b2(placed.normal), placed.separations[k],
                              manifold.points[k].normalImpulse / substep});
        }
    }
}

} // namespace box2d2
