// Stands in for your engine until you link that: slippery balls, walls and links, behind the kind of interface that
// most libraries have. Delete this file once nothing calls it.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <functional>
#include <limits>
#include <list>
#include <map>
#include <vector>

namespace stand_in {

using Vec = std::complex<float>;

inline float dot(Vec a, Vec b) { return a.real() * b.real() + a.imag() * b.imag(); }
inline Vec direction(Vec v) { return std::abs(v) > 0 ? v / std::abs(v) : Vec(1); }

// A ball has one point. A wall has the corners of a convex polygon, counter-clockwise.
struct Shape {
    std::vector<Vec> points;
    float radius = 0, restitution = 0;
    size_t user_data = 0;
};

struct Body {
    Vec position, velocity, force;
    float angle = 0, spin = 0;
    // Zero for a body that nothing can push.
    float inverse_mass = 0;
    float gravity_scale = 1, linear_damping = 0, angular_damping = 0;
    bool enabled = true;
    std::list<Shape> shapes;

    Vec turn() const { return {std::cos(angle), std::sin(angle)}; }
    Vec to_world(Vec local) const { return position + turn() * local; }
};

// A rod, or a spring if it has a stiffness.
struct Link {
    Body *a, *b;
    Vec anchor_a, anchor_b;
    float length = 0, stiffness = 0, damping = 0;
};

class World {
  public:
    Vec gravity;
    float bounce_threshold = 1;
    std::function<bool(const Shape &, const Shape &)> should_collide;
    std::function<void(const Shape &, const Shape &, bool begins)> on_contact;

    Body *create_body() { return &bodies.emplace_back(); }
    Link *create_link(Body *a, Body *b) { return &links.emplace_back(Link{a, b, {}, {}}); }
    void destroy(Link *link) {
        links.remove_if([&](const Link &it) { return &it == link; });
    }

    void destroy(Body *body) {
        end_contacts([&](const Contact &it) { return it.bodies[0] == body || it.bodies[1] == body; });
        bodies.remove_if([&](const Body &it) { return &it == body; });
    }

    // Forces last through all the substeps, and are then cleared.
    void step(float dt, int substeps) {
        for (auto &[key, contact] : contacts) contact.is_current = false;
        for (int k = 0; k < substeps; k++) {
            for (Body &body : bodies) accelerate(body, dt / substeps);
            for (Link &link : links) pull(link, dt / substeps);
            for (Body &body : bodies) move(body, dt / substeps);
            for (int pass = 0; pass < ROD_PASSES; pass++) std::for_each(links.begin(), links.end(), hold);
            collide();
        }
        end_contacts([](const Contact &it) { return !it.is_current; });
        for (Body &body : bodies) body.force = 0;
    }

  private:
    // Metres. Shapes this close count as touching, so that a resting pair does not flicker.
    static constexpr float TOUCH_MARGIN = 0.005f;
    static constexpr int ROD_PASSES = 4;

    struct Contact {
        const Body *bodies[2];
        const Shape *shapes[2];
        bool is_current;
    };

    void accelerate(Body &body, float h) const {
        if (!body.enabled || body.inverse_mass == 0) return;
        body.velocity += h * (body.gravity_scale * gravity + body.inverse_mass * body.force);
        body.velocity /= 1 + h * body.linear_damping;
        body.spin /= 1 + h * body.angular_damping;
    }

    static void move(Body &body, float h) {
        if (body.enabled) body.position += h * body.velocity, body.angle += h * body.spin;
    }

    static Vec span(const Link &link) { return link.b->to_world(link.anchor_b) - link.a->to_world(link.anchor_a); }

    // A spring's impulse is that of the end of the substep, which is stable at any stiffness.
    static void pull(Link &link, float h) {
        if (link.stiffness == 0) return;
        Body &a = *link.a, &b = *link.b;
        Vec along = direction(span(link));
        float resistance = h * (link.damping + h * link.stiffness);
        float impulse = h * link.stiffness * (std::abs(span(link)) - link.length) +
                        resistance * dot(b.velocity - a.velocity, along);
        impulse /= 1 + resistance * (a.inverse_mass + b.inverse_mass);
        a.velocity += a.inverse_mass * impulse * along;
        b.velocity -= b.inverse_mass * impulse * along;
    }

    static void hold(Link &link) {
        if (link.stiffness > 0) return;
        Vec along = direction(span(link));
        separate(*link.a, *link.b, along, link.length - std::abs(span(link)),
                 dot(link.a->velocity - link.b->velocity, along));
    }

    // Adds so much distance and speed between two bodies. The lighter one gives way more.
    static void separate(Body &a, Body &b, Vec normal, float distance, float speed) {
        if (a.inverse_mass + b.inverse_mass == 0) return;
        Vec share = normal / (a.inverse_mass + b.inverse_mass);
        a.position -= a.inverse_mass * distance * share, a.velocity -= a.inverse_mass * speed * share;
        b.position += b.inverse_mass * distance * share, b.velocity += b.inverse_mass * speed * share;
    }

    // Every ball that can be pushed is tried against every other shape.
    void collide() {
        for (Body &ball : bodies) {
            if (!ball.enabled || ball.inverse_mass == 0 || ball.shapes.empty()) continue;
            bool is_later = false;
            for (Body &other : bodies) {
                if (&other == &ball) is_later = true;
                if (&other == &ball || !other.enabled || (is_later && other.inverse_mass > 0)) continue;
                for (const Shape &shape : other.shapes) touch(other, shape, ball, ball.shapes.front());
            }
        }
    }

    void touch(Body &a, const Shape &shape, Body &b, const Shape &ball) {
        Vec way;
        float depth = shape.radius + ball.radius - way_out(shape, (b.position - a.position) * std::conj(a.turn()), way);
        if (depth < -TOUCH_MARGIN || !should_collide(shape, ball)) return;
        Contact contact{{&a, &b}, {&shape, &ball}, true};
        if (contacts.insert_or_assign(std::minmax(shape.user_data, ball.user_data), contact).second)
            on_contact(shape, ball, true);
        if (depth < 0) return;
        Vec normal = a.turn() * way;
        float approach = std::max(dot(a.velocity - b.velocity, normal), 0.0f);
        float restitution = approach > bounce_threshold ? std::max(shape.restitution, ball.restitution) : 0;
        separate(a, b, normal, depth, (1 + restitution) * approach);
    }

    // A point's distance from a shape's points, which is negative inside, and the direction that leads away.
    static float way_out(const Shape &shape, Vec point, Vec &way) {
        float height = std::numeric_limits<float>::lowest();
        Vec nearest = point - shape.points[0];
        const bool is_wall = shape.points.size() > 1;
        for (size_t k = 0; is_wall && k < shape.points.size(); k++) {
            Vec from = shape.points[k], edge = shape.points[(k + 1) % shape.points.size()] - from;
            Vec outward = direction(edge) * Vec(0, -1);
            if (dot(point - from, outward) > height) height = dot(point - from, outward), way = outward;
            Vec offset = point - from - std::clamp(dot(point - from, edge) / dot(edge, edge), 0.0f, 1.0f) * edge;
            if (std::norm(offset) < std::norm(nearest)) nearest = offset;
        }
        if (is_wall && height <= TOUCH_MARGIN) return height;
        way = direction(nearest);
        return std::abs(nearest);
    }

    template <class Test> void end_contacts(Test has_ended) {
        for (auto entry = contacts.begin(); entry != contacts.end();) {
            const Contact contact = entry->second;
            entry = has_ended(contact) ? contacts.erase(entry) : std::next(entry);
            if (has_ended(contact)) on_contact(*contact.shapes[0], *contact.shapes[1], false);
        }
    }

    std::list<Body> bodies;
    std::list<Link> links;
    // By the shapes' user data, so that they end in the same order in every run.
    std::map<std::pair<size_t, size_t>, Contact> contacts;
};

} // namespace stand_in
