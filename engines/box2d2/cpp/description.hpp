// What Box2D 2.4 can do, what it calls each thing, and what can be tuned.
#pragma once

#include "convert.hpp"

namespace box2d2 {

inline eb::Description describe() {
    // 2.4.1 calls itself 2.4.0, which this adapter does not compile with.
    static const std::string version = "2.4." + std::to_string(std::max(b2_version.revision, 1));
    eb::Description box2d("Box2D 2", version.c_str(),
                          "Erin Catto's engine before version 3, in C++: sequential impulses");

    box2d.native(EB_FEATURE_CIRCLE, "b2CircleShape");
    box2d.native(EB_FEATURE_POLYGON, "b2PolygonShape");
    box2d.native(EB_FEATURE_POLYGON_ROUNDED, "a b2PolygonShape, with a b2CircleShape at each corner");
    box2d.native(EB_FEATURE_CAPSULE, "a b2PolygonShape between two b2CircleShapes");
    box2d.native(EB_FEATURE_SEGMENT,
                 "b2EdgeShape, in a chain one for each side; on a dynamic body, a thin b2PolygonShape");
    box2d.native(EB_FEATURE_COMPOUND, "several b2Fixtures on a body");
    box2d.native(EB_FEATURE_KINEMATIC, "b2_kinematicBody");
    box2d.native(EB_FEATURE_SENSOR, "b2FixtureDef::isSensor");
    box2d.native(EB_FEATURE_FILTER_MASK, "b2ContactFilter");
    box2d.native(EB_FEATURE_FILTER_GROUP, "b2ContactFilter");
    box2d.native(EB_FEATURE_DISTANCE, "b2DistanceJoint");
    box2d.native(EB_FEATURE_DISTANCE_LIMIT, "b2DistanceJointDef::minLength, maxLength");
    box2d.native(EB_FEATURE_DISTANCE_SPRING, "b2DistanceJoint::SetStiffness");
    box2d.native(EB_FEATURE_DISTANCE_MOTOR, "a custom b2Joint");
    box2d.native(EB_FEATURE_REVOLUTE, "b2RevoluteJoint");
    box2d.native(EB_FEATURE_REVOLUTE_LIMIT, "b2RevoluteJoint::SetLimits");
    box2d.native(EB_FEATURE_REVOLUTE_SPRING, "a soft b2WeldJoint beside the hinge");
    box2d.native(EB_FEATURE_REVOLUTE_MOTOR, "b2RevoluteJoint::EnableMotor");
    box2d.native(EB_FEATURE_PRISMATIC, "b2PrismaticJoint");
    box2d.native(EB_FEATURE_PRISMATIC_LIMIT, "b2PrismaticJoint::SetLimits");
    box2d.native(EB_FEATURE_PRISMATIC_SPRING, "a b2WheelJoint beside the slider");
    box2d.native(EB_FEATURE_PRISMATIC_MOTOR, "b2PrismaticJoint::EnableMotor");
    box2d.native(EB_FEATURE_WELD, "b2WeldJoint");
    box2d.native(EB_FEATURE_WELD_SPRING, "b2WeldJoint::SetStiffness");
    box2d.native(EB_FEATURE_WHEEL, "b2WheelJoint");
    box2d.native(EB_FEATURE_WHEEL_LIMIT, "b2WheelJoint::SetLimits");
    box2d.native(EB_FEATURE_WHEEL_SPRING, "b2WheelJoint::SetStiffness");
    box2d.native(EB_FEATURE_WHEEL_MOTOR, "b2WheelJoint::EnableMotor");
    box2d.native(EB_FEATURE_GEAR, "b2GearJoint");
    box2d.native(EB_FEATURE_GEAR_RACK, "b2GearJoint");
    box2d.native(EB_FEATURE_GEAR_CARRIED, "b2GearJoint; a custom b2Joint where its two joints share a dynamic body");
    box2d.native(EB_FEATURE_PULLEY, "b2PulleyJoint, extended to go slack");
    box2d.native(EB_FEATURE_MOTOR_JOINT, "b2MotorJoint, extended to act at an anchor");
    box2d.native(EB_FEATURE_FRICTION_JOINT, "b2FrictionJoint");
    box2d.native(EB_FEATURE_ONE_WAY, "b2Contact::SetEnabled, in PreSolve");
    box2d.native(EB_FEATURE_SURFACE_SPEED, "b2Contact::SetTangentSpeed");
    box2d.native(EB_FEATURE_ROTATION, "b2Rot");
    box2d.native(EB_FEATURE_FRICTION, "b2FixtureDef::friction");
    box2d.approximated(EB_FEATURE_ROLLING_RESISTANCE, "a b2FrictionJoint for each contact",
                       "the torque follows the normal force of the substep before");
    box2d.native(EB_FEATURE_RESTITUTION, "b2FixtureDef::restitution");
    box2d.native(EB_FEATURE_BOUNCE_THRESHOLD, "b2FixtureDef::restitutionThreshold");
    box2d.native(EB_FEATURE_DAMPING, "b2BodyDef::linearDamping, angularDamping");
    box2d.native(EB_FEATURE_GRAVITY_SCALE, "b2BodyDef::gravityScale");
    box2d.native(EB_FEATURE_FIXED_ROTATION, "b2BodyDef::fixedRotation");
    box2d.native(EB_FEATURE_SLEEP, "b2World::SetAllowSleeping");
    box2d.native(EB_FEATURE_CCD_STATIC, "b2World::SetContinuousPhysics");
    box2d.native(EB_FEATURE_CCD_BULLET, "b2BodyDef::bullet");
    box2d.native(EB_FEATURE_EVENTS_CONTACT, "b2ContactListener");
    box2d.native(EB_FEATURE_OUTPUT_CONTACTS, "b2Contact::GetWorldManifold");
    box2d.native(EB_FEATURE_OUTPUT_REACTIONS, "b2Joint::GetReactionForce, GetReactionTorque");
    box2d.absent(EB_FEATURE_SNAPSHOTS, "a b2World cannot be copied");
    box2d.absent(EB_FEATURE_THREADS, "the library has no threads");

    box2d.term("world", "b2World");
    box2d.term("body", "b2Body");
    box2d.term("shape", "b2Fixture");
    box2d.term("joint", "b2Joint");
    box2d.term("mass", "b2Body::SetMassData");
    box2d.term("force", "b2Body::ApplyForceToCenter");
    box2d.term("impulse", "b2Body::ApplyLinearImpulseToCenter");
    box2d.term("grab", "b2MouseJoint");
    box2d.term("step", "b2World::Step");
    box2d.term("teardown", "~b2World");
    box2d.term("effort", "substeps");

    // The iterations are those of the library's manual and testbed.
    box2d.integer("substeps", 1, 1, 256, "Calls of b2World::Step in a step");
    box2d.integer("velocity_iterations", 8, 1, 10000, "Passes of the velocity solver in a substep");
    box2d.integer("position_iterations", 3, 1, 10000, "The most passes of the position solver in a substep");
    box2d.choice("warm_start", {"on", "off"}, "Whether the solver starts from the last substep's impulses");
    box2d.choice("skin", {"inside", "outside"},
                 "Whether a polygon's skin of 1 cm is part of its size, or is added to it");
    return box2d;
}

} // namespace box2d2
