// What Box2D calls back: filters, touches, one-way shapes and belts.
#pragma once

#include <unordered_set>

#include "one_way.hpp"

namespace box2d2 {

class Contacts : public b2ContactFilter, public b2ContactListener {
  public:
    Contacts(Shapes &all_shapes, eb::Touches &counter) : shapes(all_shapes), touches(counter) {}

    bool ShouldCollide(b2Fixture *a, b2Fixture *b) override;
    void BeginContact(b2Contact *contact) override;
    void EndContact(b2Contact *contact) override;
    void PreSolve(b2Contact *contact, const b2Manifold *) override;

    // The points of awake bodies, after a substep of so many seconds.
    void report(b2World &world, float substep, std::vector<EbContactPoint> &points);

    OneWay one_way;

  private:
    void count(b2Contact *contact, bool begins);

    Shapes &shapes;
    eb::Touches &touches;
    // The contacts that touch for Box2D and not for the host, since PreSolve turns them off.
    std::unordered_set<const b2Contact *> suspended;
};

// Whether a contact pushes its bodies apart.
inline bool is_solid(const b2Contact &contact) { return contact.GetManifold()->pointCount > 0 && contact.IsEnabled(); }

} // namespace box2d2
