// The host's shapes, each with the fixtures that stand for it.
#pragma once

#include "geometry.hpp"

namespace box2d2 {

struct Shape {
    EbShapeDef def;
    EbSurfaceSupplement more;
    // Its fixtures follow each other in their body's list.
    b2Fixture *first_fixture = nullptr;
    int fixture_count = 0;
    // Whether its contacts need a look before they are solved. Once on, it stays on.
    bool needs_pre_solve = false;

    bool is_one_way() const { return more.one_way.x != 0 || more.one_way.y != 0; }
    b2Body *body() const { return first_fixture->GetBody(); }
};

class Shapes {
  public:
    explicit Shapes(Skin place) : skin(place) {}

    Shape &operator[](EbShapeId id) { return table[id]; }
    Shape &of(b2Fixture *fixture) { return table.at(fixture->GetUserData().pointer >> 1); }

    // The fixture has a copy of this flag, so that an ordinary contact reads no Shape.
    static bool needs_pre_solve(b2Fixture *fixture) { return fixture->GetUserData().pointer & 1; }

    void add(b2Body *body, const EbShapeDef &def, const EbSurfaceSupplement &more);
    void change(const EbShapeChange &change, const EbSurfaceSupplement &more);
    void remove(EbShapeId id);

    // In the order in which they were added.
    std::vector<EbShapeId> on(b2Body *body);

    // Changes a body's type, and its fixtures where they depend on that.
    void set_type(b2Body *body, b2BodyType type);

    void set_bounce_threshold(b2World &world, float threshold);

    bool any_resists_rolling() const { return resisting_count > 0; }

  private:
    void create_fixtures(Shape &shape, b2Body *body, bool is_dynamic);
    void update_fixtures(Shape &shape);
    void set_supplement(Shape &shape, const EbSurfaceSupplement &more);

    eb::Table<EbShapeId, Shape> table;
    Skin skin;
    float bounce_threshold = 0;
    size_t resisting_count = 0;
};

} // namespace box2d2
