// The two interfaces that every file here joins.
#pragma once

#include <box2d/box2d.h>

#include "enginebay.hpp"

namespace box2d2 {

namespace eb = enginebay;

inline b2Vec2 to_b2(EbVec2 v) { return {v.x, v.y}; }
inline EbVec2 from_b2(b2Vec2 v) { return {v.x, v.y}; }

inline bool is_dynamic(const b2Body *body) { return body->GetType() == b2_dynamicBody; }

inline eb::Rigid rigid(const b2Body *body) {
    auto inverse = [](float value) { return value > 0 ? 1 / value : 0; };
    return {from_b2(body->GetPosition()), body->GetAngle(), inverse(body->GetMass()), inverse(body->GetInertia())};
}

// Starts a body's wait for sleep again, and leaves a sleeper alone.
inline void keep_awake(b2Body *body) {
    if (body->IsAwake()) body->SetAwake(true);
}

} // namespace box2d2
