#include "geometry.hpp"

namespace box2d2 {
namespace {

using Add = std::function<void(const b2Shape &)>;
using Outline = std::vector<b2Vec2>;

// Metres. Vertices that are closer count as one, since the edge between them has no sure direction.
constexpr float SHORTEST_EDGE = 1e-5f;

// Metres that shrinking may move a vertex. More would blunt a sharp tip.
constexpr float GREATEST_SHIFT = 2.5f * b2_polygonRadius;

// Metres. Box2D lets contacts overlap by its slop, so what rests on an edge with this skin lies exactly on the line.
constexpr float THIN_SKIN = b2_linearSlop;

// Metres that a solid polygon is shrunk by. Two of them then rest exactly side by side, within each other's slop.
constexpr float SOLID_INSET = b2_polygonRadius - b2_linearSlop / 2;

// Metres: half the thickness of the polygon that stands for a segment on a dynamic body.
constexpr float SLIVER = 1e-4f;

b2Vec2 outward(b2Vec2 from, b2Vec2 to) { return (1 / b2Distance(from, to)) * b2Cross(to - from, 1); }

bool are_apart(b2Vec2 a, b2Vec2 b) { return b2Distance(a, b) > SHORTEST_EDGE; }

Outline without_repeats(const Outline &points) {
    Outline kept;
    for (b2Vec2 point : points) {
        if (kept.empty() || (are_apart(point, kept.back()) && are_apart(point, kept.front()))) kept.push_back(point);
    }
    return kept;
}

void add_circle(b2Vec2 centre, float radius, const Add &add) {
    b2CircleShape circle;
    circle.m_p = centre;
    circle.m_radius = radius;
    add(circle);
}

// Moves every edge inward by `depth`, or by less where the polygon is too thin or too sharp for that.
void shrink(b2PolygonShape &polygon, float depth) {
    const int count = polygon.m_count;
    b2Vec2 mitres[b2_maxPolygonVertices];
    for (int k = 0; k < count; k++) {
        b2Vec2 sum = polygon.m_normals[(k + count - 1) % count] + polygon.m_normals[k];
        if (sum.LengthSquared() < b2_epsilon) return;
        mitres[k] = (2 / sum.LengthSquared()) * sum;
        depth = std::min(depth, GREATEST_SHIFT / mitres[k].Length());
    }
    for (int k = 0; k < count; k++) {
        int next = (k + 1) % count;
        b2Vec2 edge = polygon.m_vertices[next] - polygon.m_vertices[k];
        float length = edge.Normalize(), shortening = b2Dot(mitres[next] - mitres[k], edge);
        if (shortening > 0) depth = std::min(depth, 0.9f * length / shortening);
    }
    for (int k = 0; k < count; k++) polygon.m_vertices[k] -= depth * mitres[k];
}

// The outline is a hull already. b2PolygonShape::Set would weld the vertices of a small one, and then assert.
void add_polygon(const Outline &outline, float inset, const Add &add) {
    b2PolygonShape polygon;
    polygon.m_count = int(outline.size());
    for (size_t k = 0; k < outline.size(); k++) {
        polygon.m_vertices[k] = outline[k];
        polygon.m_normals[k] = outward(outline[k], outline[(k + 1) % outline.size()]);
    }
    shrink(polygon, inset);
    // Only an edge reads the centroid, to tell which side the polygon is on.
    for (size_t k = 0; k < outline.size(); k++) polygon.m_centroid += (1.0f / polygon.m_count) * polygon.m_vertices[k];
    add(polygon);
}

// Covers a hull whose edges are pushed out by `radius`, but for its round corners.
void add_widened(const Outline &hull, float radius, float inset, const Add &add) {
    Outline points;
    for (size_t k = 0; k < hull.size(); k++) {
        b2Vec2 from = hull[k], to = hull[(k + 1) % hull.size()], shift = radius * outward(from, to);
        points.insert(points.end(), {from + shift, to + shift});
    }
    points = without_repeats(points);
    // Up to 16 vertices, as a fan of polygons.
    for (size_t first = 1; first + 1 < points.size(); first += b2_maxPolygonVertices - 2) {
        Outline part{points[0]};
        for (size_t k = first; k < points.size() && part.size() < b2_maxPolygonVertices; k++) part.push_back(points[k]);
        add_polygon(part, inset, add);
    }
}

// A chain's edges let things slide over their joins, but are solid from one side, so each side gets one.
void add_edges(const EbShapeDef &shape, Skin skin, const Add &add) {
    b2Vec2 a = to_b2(shape.vertices[0]), b = to_b2(shape.vertices[1]);
    b2Vec2 before = to_b2(shape.vertices[2]), after = to_b2(shape.vertices[3]);
    bool has_before = are_apart(before, a), has_after = are_apart(after, b);
    b2EdgeShape edge;
    if (skin == Skin::Inside) edge.m_radius = THIN_SKIN;
    if (shape.sensor || (!has_before && !has_after)) {
        edge.m_vertex0 = a, edge.m_vertex3 = b;
        edge.SetTwoSided(a, b);
        return add(edge);
    }
    // At a free end the chain turns right round, onto its other side.
    if (!has_before) before = b;
    if (!has_after) after = a;
    edge.SetOneSided(before, a, b, after);
    add(edge);
    edge.SetOneSided(after, b, a, before);
    add(edge);
}

// Metres between the vertices and faces of a manifold, without their skins; negative where they overlap.
float least_separation(const b2Manifold &manifold, const b2Transform &a, const b2Transform &b) {
    b2WorldManifold world;
    world.Initialize(&manifold, a, 0, b, 0);
    return *std::min_element(world.separations, world.separations + manifold.pointCount);
}

} // namespace

void build_parts(const EbShapeDef &shape, bool on_dynamic_body, Skin skin, const Add &add) {
    Outline hull;
    for (uint32_t k = 0; k < std::min<uint32_t>(shape.vertex_count, EB_MAX_VERTICES); k++) {
        hull.push_back(to_b2(shape.vertices[k]));
    }
    hull = without_repeats(hull);
    if (hull.empty()) throw eb::Error("a shape has no vertices");

    const float inset = skin == Skin::Inside ? b2_polygonRadius : 0;
    if (hull.size() == 1) {
        add_circle(hull[0], shape.radius > 0 ? shape.radius : THIN_SKIN, add);
    } else if (shape.radius > 0) {
        // A polygon's own radius would do for its sides, but other polygons would meet its corners as square ones.
        for (b2Vec2 corner : hull) add_circle(corner, shape.radius, add);
        add_widened(hull, std::max(shape.radius, SLIVER), inset, add);
    } else if (hull.size() > 2) {
        add_polygon(hull, shape.sensor ? inset : std::min(inset, SOLID_INSET), add);
    } else if (on_dynamic_body || shape.kind != EbShapeKind_SEGMENT) {
        // Box2D has no contact between two edges.
        add_widened(hull, SLIVER, 0, add);
    } else {
        add_edges(shape, skin, add);
    }
}

// In a concave corner Box2D always takes the edge's own normal. A polygon that hangs over the outside of that corner
// then seems to lie deep in the edge, which a two-sided edge in the same place does not confirm.
bool is_ghost(b2Contact &contact) {
    b2Fixture *a = contact.GetFixtureA(), *b = contact.GetFixtureB();
    if (a->GetType() != b2Shape::e_edge || b->GetType() != b2Shape::e_polygon) return false;
    const b2Transform &pose_a = a->GetBody()->GetTransform(), &pose_b = b->GetBody()->GetTransform();
    float claimed = least_separation(*contact.GetManifold(), pose_a, pose_b);
    if (claimed >= 0) return false;
    b2EdgeShape plain = *static_cast<b2EdgeShape *>(a->GetShape());
    plain.m_oneSided = false;
    b2Manifold manifold;
    b2CollideEdgeAndPolygon(&manifold, &plain, pose_a, static_cast<b2PolygonShape *>(b->GetShape()), pose_b);
    return manifold.pointCount == 0 || least_separation(manifold, pose_a, pose_b) > claimed + b2_linearSlop;
}

} // namespace box2d2
