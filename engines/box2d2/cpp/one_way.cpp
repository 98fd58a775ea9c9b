#include "one_way.hpp"

namespace box2d2 {
namespace {

// Metres of overlap that count as none. What rests on one shape sinks in a little, and must still slide onto the next.
constexpr float SHALLOW = 0.02f;

// Metres a second along the normal that count as rest. A pair that parts faster is on its way out.
constexpr float REST_SPEED = 0.1f;

// A step's approach is multiplied by this, since a body may have slowed during the step.
constexpr float APPROACH_MARGIN = 1.25f;

// Metres that the engine before this one may have let a resting body sink.
constexpr float INHERITED_DEPTH = 0.25f;

bool faces(const Shape &shape, b2Vec2 normal) {
    return !shape.is_one_way() ||
           b2Dot(shape.body()->GetWorldVector(to_b2(shape.more.one_way)), normal) >= EB_ONE_WAY_COSINE;
}

} // namespace

bool OneWay::holds(b2Contact &contact, const Shape &a, const Shape &b) {
    b2WorldManifold manifold;
    contact.GetWorldManifold(&manifold);
    int deepest = contact.GetManifold()->pointCount == 2 && manifold.separations[1] < manifold.separations[0];
    const b2Vec2 point = manifold.points[deepest], normal = manifold.normal;
    const float depth = -manifold.separations[deepest];
    const float approach = b2Dot(
        a.body()->GetLinearVelocityFromWorldPoint(point) - b.body()->GetLinearVelocityFromWorldPoint(point), normal);

    std::optional<Passage> before;
    if (auto known = contacts.find(&contact); known != contacts.end()) before = known->second.passage;
    forget(contact);

    const Visit visit = a.is_one_way() ? Visit(b.body(), a.def.id.index) : Visit(a.body(), b.def.id.index);
    auto arrives = [&] {
        if (visits.count(visit) || approach < -REST_SPEED) return false;
        if (substep == 0) return depth <= INHERITED_DEPTH;
        return depth <= SHALLOW + (before ? 0 : APPROACH_MARGIN * std::max(approach, 0.0f) * substep);
    };
    Passage passage = Passage::Passing;
    if (before == Passage::Released || (a.is_one_way() && b.more.passes_one_way) ||
        (b.is_one_way() && a.more.passes_one_way)) {
        passage = Passage::Released;
    } else if (faces(a, normal) && faces(b, -normal) && (before == Passage::Held || arrives())) {
        passage = Passage::Held;
    }

    bool is_inside = passage == Passage::Released || (passage == Passage::Passing && depth > SHALLOW);
    if (is_inside) visits[visit]++;
    contacts[&contact] = {passage, is_inside ? std::optional(visit) : std::nullopt};
    return passage == Passage::Held;
}

void OneWay::forget(const b2Contact &contact) {
    auto known = contacts.find(&contact);
    if (known == contacts.end()) return;
    if (auto visit = known->second.visit; visit && --visits[*visit] == 0) visits.erase(*visit);
    contacts.erase(known);
}

} // namespace box2d2
