// Bodies: their properties and state, and who wakes whom.
#pragma once

#include "shapes.hpp"

namespace box2d2 {

class Bodies {
  public:
    Bodies(b2World &owner, Shapes &all_shapes);

    // The fixed world is a static body with no fixtures.
    b2Body *operator[](EbBodyId id) { return eb::is_world(id) ? ground : table[id].handle; }

    void add(const EbBodyDef &def);
    void change(const EbBodyChange &change);
    void remove(EbBodyId id);

    // Notes that a shape of this body has a new surface.
    void resurface(b2Body *body);

    // Brings contacts and sleep up to date with the batch.
    void finish_changes();

    void wake_all();

    // Box2D's damping is right for one length of substep.
    void set_substep(float seconds);

    struct Motion {
        bool is_speed_capped = false, is_spin_capped = false;
    };

    // Lists the bodies that are awake, or have just fallen asleep.
    Motion report(std::vector<EbBodyState> &states);

    size_t awake_count();

  private:
    struct Body {
        EbBodyId id;
        b2Body *handle;
        EbBodyProperties properties;
        // What the host knows.
        bool is_asleep;
    };

    void impose(const Body &body);
    void set_damping(const Body &body);
    void wake_touching(b2Body *body);
    void collide_sleepers();

    b2World &world;
    Shapes &shapes;
    b2Body *ground;
    eb::Table<EbBodyId, Body> table;
    float substep = 0;
    bool has_collided = false;
    // What this batch has added or changed that is static or asleep, and so finds no contacts by itself.
    std::vector<b2Body *> added_still, changed_still;
    std::vector<b2Body *> resurfaced;
};

} // namespace box2d2
