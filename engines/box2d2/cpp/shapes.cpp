#include "shapes.hpp"

namespace box2d2 {

void Shapes::add(b2Body *body, const EbShapeDef &def, const EbSurfaceSupplement &more) {
    Shape &shape = table.add(def.id, {def, {}});
    set_supplement(shape, more);
    create_fixtures(shape, body, is_dynamic(body));
}

void Shapes::change(const EbShapeChange &change, const EbSurfaceSupplement &more) {
    Shape &shape = table[change.id];
    const EbSurface old = std::exchange(shape.def.surface, change.surface), &now = change.surface;
    set_supplement(shape, more);
    update_fixtures(shape);
    if (old.category == now.category && old.mask == now.mask && old.group == now.group) return;
    b2Fixture *fixture = shape.first_fixture;
    for (int k = 0; k < shape.fixture_count; k++, fixture = fixture->GetNext()) fixture->Refilter();
}

void Shapes::remove(EbShapeId id) {
    set_supplement(table[id], {});
    table.remove(id);
}

std::vector<EbShapeId> Shapes::on(b2Body *body) {
    std::vector<EbShapeId> ids;
    for (b2Fixture *fixture = body->GetFixtureList(); fixture; fixture = fixture->GetNext()) {
        if (of(fixture).first_fixture == fixture) ids.push_back(of(fixture).def.id);
    }
    std::reverse(ids.begin(), ids.end());
    return ids;
}

void Shapes::set_type(b2Body *body, b2BodyType type) {
    const bool becomes_dynamic = type == b2_dynamicBody, was_dynamic = is_dynamic(body);
    // Destroying a fixture of a dynamic body visits all the others, so that is done on the other side of the change.
    if (!becomes_dynamic) body->SetType(type);
    std::vector<EbShapeId> ids = on(body);
    auto is_segment = [&](EbShapeId id) { return table[id].def.kind == EbShapeKind_SEGMENT; };
    if (becomes_dynamic != was_dynamic && std::any_of(ids.begin(), ids.end(), is_segment)) {
        while (body->GetFixtureList()) body->DestroyFixture(body->GetFixtureList());
        for (EbShapeId id : ids) create_fixtures(table[id], body, becomes_dynamic);
    }
    body->SetType(type);
}

void Shapes::set_bounce_threshold(b2World &world, float threshold) {
    if (threshold == bounce_threshold) return;
    bounce_threshold = threshold;
    table.for_each([&](Shape &shape) { update_fixtures(shape); });
    for (b2Contact *contact = world.GetContactList(); contact; contact = contact->GetNext()) {
        contact->ResetRestitutionThreshold();
    }
}

// The fixtures have no density, since the host's mass is imposed, and no filter, since Box2D's has only 16 bits.
void Shapes::create_fixtures(Shape &shape, b2Body *body, bool is_dynamic) {
    shape.fixture_count = 0;
    build_parts(shape.def, is_dynamic, skin, [&](const b2Shape &part) {
        b2FixtureDef def;
        def.shape = &part;
        def.isSensor = shape.def.sensor;
        shape.first_fixture = body->CreateFixture(&def);
        shape.fixture_count++;
        shape.needs_pre_solve |= part.GetType() == b2Shape::e_edge && static_cast<const b2EdgeShape &>(part).m_oneSided;
    });
    update_fixtures(shape);
}

void Shapes::update_fixtures(Shape &shape) {
    b2Fixture *fixture = shape.first_fixture;
    for (int k = 0; k < shape.fixture_count; k++, fixture = fixture->GetNext()) {
        fixture->SetFriction(shape.def.surface.friction);
        fixture->SetRestitution(shape.def.surface.restitution);
        fixture->SetRestitutionThreshold(bounce_threshold);
        fixture->GetUserData().pointer = uintptr_t{shape.def.id.index} << 1 | shape.needs_pre_solve;
    }
}

void Shapes::set_supplement(Shape &shape, const EbSurfaceSupplement &more) {
    resisting_count -= shape.more.rolling_resistance > 0;
    resisting_count += more.rolling_resistance > 0;
    shape.more = more;
    shape.needs_pre_solve |= shape.is_one_way() || more.surface_speed != 0;
}

} // namespace box2d2
