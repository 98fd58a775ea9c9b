// Makes an existing physics engine a plugin for Engine Bay.
//
// Every call into the engine is under a comment that starts with YOUR ENGINE. For now they go to the small engine
// in stand_in.hpp. enginebay.hpp does the bookkeeping, and enginebay.h gives the meaning of every field.

#include "enginebay.hpp"

// YOUR ENGINE: its header, and its vectors.
#include "stand_in.hpp"

namespace {

stand_in::Vec to_library(EbVec2 v) { return {v.x, v.y}; }
EbVec2 from_library(stand_in::Vec v) { return {v.real(), v.imag()}; }

namespace eb = enginebay;

class Adapter final : public eb::Engine {
  public:
    // Claim only what works: the host sends nothing else, and `enginebay check` tests each claim.
    static eb::Description describe() {
        // YOUR ENGINE: its version, its word for each feature, and its settings.
        eb::Description engine("adapter", "0.1.0", "An adapter for an existing engine");
        engine.native(EB_FEATURE_CIRCLE, "a Shape of one point");
        engine.native(EB_FEATURE_POLYGON_STATIC, "Shape::points");
        engine.native(EB_FEATURE_KINEMATIC, "a Body with no inverse mass");
        engine.native(EB_FEATURE_FILTER_MASK, "World::should_collide");
        engine.native(EB_FEATURE_FILTER_GROUP, "World::should_collide");
        engine.native(EB_FEATURE_DISTANCE, "Link");
        engine.native(EB_FEATURE_DISTANCE_SPRING, "Link::stiffness");
        engine.native(EB_FEATURE_RESTITUTION, "Shape::restitution");
        engine.native(EB_FEATURE_BOUNCE_THRESHOLD, "World::bounce_threshold");
        engine.native(EB_FEATURE_DAMPING, "Body::linear_damping, angular_damping");
        engine.native(EB_FEATURE_GRAVITY_SCALE, "Body::gravity_scale");
        engine.native(EB_FEATURE_EVENTS_CONTACT, "World::on_contact");
        engine.term("step", "World::step");
        engine.integer("substeps", 8, 1, 256, "Parts into which a step is cut");
        engine.term("effort", "substeps");
        return engine;
    }

    explicit Adapter(const eb::Config &config) : substeps(int(config["substeps"])) {
        // YOUR ENGINE: make a world, with a static body for joints to the fixed world, and connect its callbacks.
        ground = world.create_body();
        world.should_collide = [this](const stand_in::Shape &first, const stand_in::Shape &second) {
            const Shape &a = shapes.at(first.user_data), &b = shapes.at(second.user_data);
            return eb::may_meet(a.surface, b.surface) && joined.may_meet(a.body, b.body);
        };
        world.on_contact = [this](const stand_in::Shape &first, const stand_in::Shape &second, bool begins) {
            EbShapeId a = shapes.at(first.user_data).id, b = shapes.at(second.user_data).id;
            if (begins) touches.begin(a, b);
            else touches.end(a, b);
        };
    }

    void set_world(const EbWorldSettings &settings) override {
        // YOUR ENGINE: also `settings.sleep` and `settings.continuous`, once you claim those.
        world.gravity = to_library(settings.gravity);
        world.bounce_threshold = settings.bounce_threshold;
    }

    void add_body(const EbBodyDef &def, eb::Span<EbShapeDef> its_shapes) override {
        // YOUR ENGINE: create a body.
        Body &body = bodies.add(def.state.id, {def.state.id, def.properties, {}, world.create_body()});
        for (const EbShapeDef &shape : its_shapes) {
            // YOUR ENGINE: create a shape of `shape.kind`, with the id's index as its user data.
            stand_in::Shape *handle = &body.handle->shapes.emplace_back();
            for (uint32_t k = 0; k < shape.vertex_count; k++) handle->points.push_back(to_library(shape.vertices[k]));
            handle->radius = shape.radius;
            handle->user_data = shape.id.index;

            shapes.add(shape.id, {shape.id, body.id, {}, handle});
            body.shapes.push_back(shape.id);
            change_shape({shape.id, shape.surface});
        }
        change_body({def.state, def.properties, EbFlag_ON, EbFlag_ON});
    }

    void change_body(const EbBodyChange &change) override {
        Body &body = bodies[change.state.id];
        const EbBodyProperties &properties = body.properties = change.properties;
        // YOUR ENGINE: set the properties. Impose the host's mass and inertia, and compute none from the shapes.
        body.handle->enabled = properties.enabled;
        body.handle->inverse_mass = properties.kind == EbBodyKind_DYNAMIC ? 1 / properties.mass : 0;
        body.handle->gravity_scale = properties.gravity_scale;
        if (!change.state_changed) return;
        // YOUR ENGINE: set the state. A body's origin is its centre of mass.
        body.handle->position = to_library(change.state.position);
        body.handle->angle = change.state.angle;
        body.handle->velocity = to_library(change.state.velocity);
        body.handle->spin = change.state.spin;
    }

    void change_shape(const EbShapeChange &change) override {
        Shape &shape = shapes[change.id];
        shape.surface = change.surface;
        // YOUR ENGINE: set the material, and have the shape's present contacts filtered and mixed again.
        shape.handle->restitution = change.surface.restitution;
    }

    void remove_body(EbBodyId id) override {
        Body body = bodies.remove(id);
        // YOUR ENGINE: destroy the body. Its contacts end now, so its shapes are forgotten afterwards.
        world.destroy(body.handle);
        for (EbShapeId shape : body.shapes) shapes.remove(shape);
    }

    void add_joint(const EbJointDef &def) override {
        // YOUR ENGINE: create a joint of `def.kind`, from its frames and not from the present pose.
        stand_in::Link *handle = world.create_link(handle_of(def.a), handle_of(def.b));
        handle->anchor_a = to_library(def.frame_a.anchor);
        handle->anchor_b = to_library(def.frame_b.anchor);

        joints.add(def.id, {def, handle});
        joined.add(def);
        change_joint(def);
    }

    void change_joint(const EbJointDef &def) override {
        Joint &joint = joints[def.id];
        joint.def = def;
        // YOUR ENGINE: set the length, and the limit and the motor once you claim those.
        joint.handle->length = def.length;
    }

    void remove_joint(EbJointId id) override {
        Joint joint = joints.remove(id);
        joined.remove(joint.def);
        // YOUR ENGINE: destroy the joint.
        world.destroy(joint.handle);
    }

    void apply_impulse(const EbPush &push) override {
        // YOUR ENGINE: also `push.angular` and `push.wake`, once you claim rotation and sleep.
        stand_in::Body *body = handle_of(push.body);
        body->velocity += body->inverse_mass * to_library(push.linear);
    }

    void apply_force(const EbPush &push) override {
        // YOUR ENGINE: forces add up, and last for one step.
        handle_of(push.body)->force += to_library(push.linear);
    }

    void step(const EbStepRequest &request, eb::Output &output) override {
        joints.for_each([&](Joint &joint) {
            // YOUR ENGINE: if it takes a frequency and a damping ratio, give it `def.spring` in change_joint instead.
            eb::Stiffness spring = eb::stiffness(joint.def, rigid(joint.def.a), rigid(joint.def.b));
            joint.handle->stiffness = spring.stiffness;
            joint.handle->damping = spring.damping;
        });
        bodies.for_each([&](Body &body) {
            // YOUR ENGINE: if its damping is exponential, give it the properties' values in change_body instead.
            body.handle->linear_damping = eb::implicit_damping(body.properties.linear_damping, request.dt / substeps);
            body.handle->angular_damping = eb::implicit_damping(body.properties.angular_damping, request.dt / substeps);
        });

        // YOUR ENGINE: advance the world.
        world.step(request.dt, substeps);

        bodies.for_each([&](Body &body) {
            if (body.properties.kind == EbBodyKind_STATIC || !body.properties.enabled) return;
            // YOUR ENGINE: read the state. Fill `output.contacts` and `output.reactions` too, once you claim those.
            const stand_in::Body &it = *body.handle;
            output.bodies.push_back(
                {body.id, from_library(it.position), it.angle, from_library(it.velocity), it.spin, EbFlag_OFF});
        });
    }

  private:
    // YOUR ENGINE: the type of each `handle`.
    struct Body {
        EbBodyId id;
        EbBodyProperties properties;
        std::vector<EbShapeId> shapes;
        stand_in::Body *handle;
    };
    struct Shape {
        EbShapeId id;
        EbBodyId body;
        EbSurface surface;
        stand_in::Shape *handle;
    };
    struct Joint {
        EbJointDef def;
        stand_in::Link *handle;
    };

    stand_in::Body *handle_of(EbBodyId id) { return eb::is_world(id) ? ground : bodies[id].handle; }

    eb::Rigid rigid(EbBodyId id) {
        if (eb::is_world(id)) return {};
        // YOUR ENGINE: read the pose. The stand-in's joints turn no body, so here the inertia counts as infinite.
        eb::Rigid body = eb::rigid(from_library(handle_of(id)->position), handle_of(id)->angle, bodies[id].properties);
        body.inverse_inertia = 0;
        return body;
    }

    eb::Table<EbBodyId, Body> bodies;
    eb::Table<EbShapeId, Shape> shapes;
    eb::Table<EbJointId, Joint> joints;
    eb::JoinedBodies joined;
    int substeps;

    // YOUR ENGINE: its world. If that has no destructor, free it in one here.
    stand_in::World world;
    stand_in::Body *ground;
};

} // namespace

ENGINEBAY_PLUGIN(Adapter)
