// Whether a one-way shape holds what meets it.
#pragma once

#include <map>

#include "shapes.hpp"

namespace box2d2 {

// Box2D does not say where a pair came from. So a contact counts as arriving from outside if one step's approach
// explains its overlap, and the verdict is remembered while it lasts.
class OneWay {
  public:
    // For a touching contact between the shapes `a` and `b`, of which at least one is one-way.
    bool holds(b2Contact &contact, const Shape &a, const Shape &b);

    // For a contact that has ended, or has no one-way shape any more.
    void forget(const b2Contact &contact);

    // Seconds in the last substep, or zero until there has been one.
    float substep = 0;

  private:
    enum class Passage { Held, Passing, Released };

    // A body, and the index of a one-way shape that it visits.
    using Visit = std::pair<const b2Body *, uint32_t>;

    struct Memory {
        Passage passage;
        // Set while the body is deep inside.
        std::optional<Visit> visit;
    };

    std::unordered_map<const b2Contact *, Memory> contacts;
    // How many contacts each visit has. The body's other fixtures pass too, or a short jump would hang by its head.
    std::map<Visit, int> visits;
};

} // namespace box2d2
