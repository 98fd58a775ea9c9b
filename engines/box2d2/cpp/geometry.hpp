// The host's shapes, built from Box2D's circles, polygons and edges.
#pragma once

#include <functional>

#include "convert.hpp"

namespace box2d2 {

// Box2D puts a skin of 1 cm around each polygon and edge, which its continuous collision needs.
enum class Skin {
    // Polygons are shrunk by it, so that they collide at their true size.
    Inside,
    // It is added to the size, as in a game that gives Box2D its vertices unchanged.
    Outside,
};

// Calls `add` for each of the one or more parts that make up a shape.
void build_parts(const EbShapeDef &shape, bool on_dynamic_body, Skin skin,
                 const std::function<void(const b2Shape &)> &add);

// Whether a touching contact comes only from the inner side of a chain's corner, which the other shape is outside of.
bool is_ghost(b2Contact &contact);

} // namespace box2d2
