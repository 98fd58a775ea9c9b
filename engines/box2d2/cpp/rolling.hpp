// Rolling resistance, as a b2FrictionJoint with no force for each pair of shapes. Its torque follows the normal force
// of the substep before. Box2D solves it with the contact, so it holds a ball on a slope.
#pragma once

#include <map>

#include "shapes.hpp"

namespace box2d2 {

class Brakes : public b2DestructionListener {
  public:
    // Fits the brakes to the contacts of the last substep, which took so many seconds.
    void fit(b2World &world, Shapes &shapes, float substep);

    // Box2D destroys a body's joints with it. By then the host has removed its own, so these are brakes.
    void SayGoodbye(b2Joint *joint) override;
    void SayGoodbye(b2Fixture *) override {}

  private:
    struct Brake {
        b2FrictionJoint *joint = nullptr;
        // Set during `fit`, if the shapes still touch.
        std::optional<float> torque;
    };

    // By the indices of the two shapes.
    std::map<uint64_t, Brake> brakes;
    std::unordered_map<const b2Joint *, uint64_t> keys;
};

} // namespace box2d2
