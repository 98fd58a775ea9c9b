// Box2D 2.4 as a plugin: the world, its step, and the extensions.

#include "contacts.hpp"
#include "description.hpp"
#include "joints.hpp"
#include "rolling.hpp"

namespace box2d2 {
namespace {

// The mouse's spring, and its greatest acceleration in metres a second squared, as in Box2D's testbed.
constexpr float GRAB_HZ = 5, GRAB_DAMPING = 0.7f, GRAB_ACCELERATION = 1000;

class Box2d2 final : public eb::Engine {
  public:
    static eb::Description describe() { return box2d2::describe(); }

    explicit Box2d2(const eb::Config &config)
        : substeps(int(config["substeps"])), velocity_iterations(int(config["velocity_iterations"])),
          position_iterations(int(config["position_iterations"])),
          shapes(config["skin"] == 0 ? Skin::Inside : Skin::Outside) {
        world.SetWarmStarting(config["warm_start"] == 0);
        // A force lasts through all the substeps.
        world.SetAutoClearForces(false);
        world.SetContactFilter(&contacts);
        world.SetContactListener(&contacts);
        world.SetDestructionListener(&brakes);
    }

    void set_world(const EbWorldSettings &settings) override {
        if (world.GetGravity() != to_b2(settings.gravity)) bodies.wake_all();
        world.SetGravity(to_b2(settings.gravity));
        world.SetAllowSleeping(settings.sleep);
        world.SetContinuousPhysics(settings.continuous);
        shapes.set_bounce_threshold(world, settings.bounce_threshold);
    }

    void remove_joint(EbJointId id) override { joints.remove(id); }

    void remove_body(EbBodyId id) override {
        if (mouse && mouse->GetBodyB() == bodies[id]) grab(nullptr);
        bodies.remove(id);
    }

    void add_body(const EbBodyDef &body, eb::Span<EbShapeDef> its_shapes) override {
        bodies.add(body);
        for (const EbShapeDef &shape : its_shapes) shapes.add(bodies[body.state.id], shape, supplement(shape.id));
    }

    void change_body(const EbBodyChange &change) override {
        b2Body *body = bodies[change.state.id];
        b2BodyType type = body->GetType();
        bodies.change(change);
        joints.note_change(body, body->GetType() != type);
    }

    void change_shape(const EbShapeChange &change) override {
        shapes.change(change, supplement(change.id));
        bodies.resurface(shapes[change.id].body());
    }

    void add_joint(const EbJointDef &joint) override { joints.add(joint, supplement(joint.id)); }
    void change_joint(const EbJointDef &joint) override { joints.change(joint, supplement(joint.id)); }

    void finish_changes() override {
        joints.finish_changes();
        bodies.finish_changes();
    }

    void apply_impulse(const EbPush &push) override {
        b2Body *body = pushed(push);
        body->ApplyLinearImpulseToCenter(to_b2(push.linear), false);
        body->ApplyAngularImpulse(push.angular, false);
    }

    void apply_force(const EbPush &push) override {
        b2Body *body = pushed(push);
        body->ApplyForceToCenter(to_b2(push.linear), false);
        body->ApplyTorque(push.angular, false);
    }

    void step(const EbStepRequest &request, eb::Output &output) override {
        const float substep = request.dt / float(substeps);
        bodies.set_substep(substep);
        joints.prepare_step();
        if (mouse) mouse->GetBodyB()->SetAwake(true);
        profile = {};
        for (int k = 0; k < substeps; k++) {
            world.Step(substep, velocity_iterations, position_iterations);
            contacts.one_way.substep = substep;
            brakes.fit(world, shapes, substep);
            if (request.reactions) joints.gather_reactions(1 / request.dt);
            add_to_profile(world.GetProfile());
        }
        world.ClearForces();

        Bodies::Motion motion = bodies.report(output.bodies);
        if (motion.is_speed_capped)
            notify("Box2D 2 capped a body's speed at 2 m a substep; more substeps raise the cap");
        if (motion.is_spin_capped)
            notify("Box2D 2 capped a body's spin at a quarter turn a substep; more substeps raise the cap");
        if (request.contacts) contacts.report(world, substep, output.contacts);
        if (request.reactions) joints.report_reactions(output.reactions);
    }

    void grab(const EbGrab *held) override {
        b2Body *body = held ? bodies[held->body] : nullptr;
        if (mouse && (mouse->GetBodyB() != body || to_b2(held->anchor) != mouse_anchor)) {
            world.DestroyJoint(std::exchange(mouse, nullptr));
        }
        if (!held) return;
        if (!mouse) {
            b2MouseJointDef def;
            def.bodyA = bodies[EbBodyId{}], def.bodyB = body;
            // The joint holds the point at which its first target is.
            def.target = body->GetWorldPoint(mouse_anchor = to_b2(held->anchor));
            def.maxForce = GRAB_ACCELERATION * body->GetMass();
            b2LinearStiffness(def.stiffness, def.damping, GRAB_HZ, GRAB_DAMPING, def.bodyA, def.bodyB);
            mouse = static_cast<b2MouseJoint *>(world.CreateJoint(&def));
        }
        mouse->SetTarget(to_b2(held->target));
    }

    void statistics(std::vector<EbStatistic> &figures) override {
        auto count = [&](const char *name, size_t value) { figures.push_back({name, EbUnit_COUNT, double(value)}); };
        auto phase = [&](const char *name, float ms) {
            figures.push_back({name, EbUnit_SECONDS, std::max(ms, 0.0f) / 1000.0});
        };
        count("awake bodies", bodies.awake_count());
        count("fixtures", world.GetProxyCount());
        count("contacts", world.GetContactCount());
        count("joints", world.GetJointCount());
        count("tree height", world.GetTreeHeight());
        phase("broad phase", profile.broadphase);
        phase("narrow phase", profile.collide);
        // Box2D counts the broad phase as a part of solving.
        phase("solver", profile.solve - profile.broadphase);
        phase("continuous", profile.solveTOI);
    }

    // The leaves of the tree. Its inner nodes are private.
    void broad_phase(const EbArea &view, std::vector<EbArea> &cells) override {
        struct {
            const b2BroadPhase &tree;
            std::vector<EbArea> &found;
            bool QueryCallback(int32 proxy) {
                const b2AABB &box = tree.GetFatAABB(proxy);
                found.push_back({from_b2(box.lowerBound), from_b2(box.upperBound)});
                return found.size() < EB_MAX_CELLS;
            }
        } query{world.GetContactManager().m_broadPhase, cells};
        query.tree.Query(&query, {to_b2(view.min), to_b2(view.max)});
    }

  private:
    // Box2D's own `wake` argument would not keep a body that is awake from falling asleep.
    b2Body *pushed(const EbPush &push) {
        b2Body *body = bodies[push.body];
        if (push.wake) body->SetAwake(true);
        return body;
    }

    void add_to_profile(const b2Profile &last) {
        profile.broadphase += last.broadphase, profile.collide += last.collide, profile.solve += last.solve;
        if (world.GetContinuousPhysics()) profile.solveTOI += last.solveTOI;
    }

    const int substeps, velocity_iterations, position_iterations;
    // Its destructor frees all of its bodies and joints, and calls nothing back.
    b2World world{b2Vec2_zero};
    Shapes shapes;
    Contacts contacts{shapes, touches};
    Bodies bodies{world, shapes};
    Joints joints{world, bodies};
    Brakes brakes;
    b2MouseJoint *mouse = nullptr;
    b2Vec2 mouse_anchor = b2Vec2_zero;
    // Milliseconds, over the substeps of the last step.
    b2Profile profile{};
};

} // namespace
} // namespace box2d2

ENGINEBAY_PLUGIN(box2d2::Box2d2)
