/* A physics engine small enough to read in one sitting, as an Engine Bay plugin in C99.
 *
 * With enginebay.h beside this file, or its folder named by -I, this builds it:
 *
 *   cc -std=c99 -O2 -shared -fPIC tiny.c -o libenginebay_tiny_c.so -lm
 *
 * The first half simulates slippery balls, links between them, and walls. One idea does all the work: when two
 * bodies are closer than they may be, separate() moves them apart and then stops them approaching. Contacts,
 * links and walls differ only in how they find the direction and depth.
 *
 * The second half makes it a plugin: it says what the engine can do, copies the host's changes in, and copies
 * the results out. */

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "enginebay.h"

/* Metres. Shapes this close count as touching, so that a resting pair does not flicker on and off. */
#define TOUCH_MARGIN 0.005f

/* ---- Lists and vectors ---- */

#define LIST(Item) struct { Item *items; size_t count, capacity; }
#define EACH(Item, item, list) for (Item *item = (list).items; item && item < (list).items + (list).count; item++)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Appends to a list. If memory runs out it marks the world instead, and the present call reports that. */
#define APPEND(world, list, ...)                                                                     \
    do {                                                                                             \
        (list).items = grow(world, (list).items, (list).count, &(list).capacity, sizeof *(list).items); \
        if ((list).count < (list).capacity) (list).items[(list).count++] = __VA_ARGS__;              \
    } while (0)

typedef EbVec2 Vec;

static Vec vec(float x, float y) { return (Vec){x, y}; }
static Vec add(Vec a, Vec b) { return vec(a.x + b.x, a.y + b.y); }
static Vec sub(Vec a, Vec b) { return vec(a.x - b.x, a.y - b.y); }
static Vec scale(Vec v, float factor) { return vec(v.x * factor, v.y * factor); }
static float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
static float length(Vec v) { return sqrtf(dot(v, v)); }

/* A turn is the unit vector at its angle. */
static Vec turn_of(float angle) { return vec(cosf(angle), sinf(angle)); }
static Vec turned(Vec v, Vec turn) { return vec(turn.x * v.x - turn.y * v.y, turn.y * v.x + turn.x * v.y); }

/* Two centres that coincide have no direction between them, so any will do. */
static Vec direction(Vec v) {
    float size = length(v);
    return size > 1e-12f ? vec(v.x / size, v.y / size) : vec(1, 0);
}

/* ---- The simulation ---- */

/* A ball if it moves, a wall if it is static. All zeroes is an empty slot, and also the fixed world. */
typedef struct {
    EbBodyState state;
    EbBodyProperties properties;
    LIST(EbShapeDef) shapes; /* A ball has one circle, or nothing. A wall has any shapes. */
    Vec force;               /* Newtons, for the coming step. */
} Body;

/* Keeps a point of one body between two distances from a point of another. For a rod, the two are equal. */
typedef struct {
    size_t a, b; /* Slots in the world's bodies; equal in an empty slot. */
    Vec anchor_a, anchor_b;
    float shortest, longest;
    bool collide;
} Link;

typedef struct { Body *body; } Ball;
typedef LIST(EbTouch) Touches;

typedef struct {
    EbWorldSettings settings;
    int substeps, link_passes;
    LIST(Body) bodies;
    LIST(Link) links;
    LIST(Ball) balls;
    Touches touching;         /* The pairs that touched during the last step, lesser index first. */
    Touches reported;         /* Those that the host has been told of, sorted. */
    Touches news;             /* Lent to the host until the next call. */
    LIST(EbBodyState) states; /* Likewise. */
    bool out_of_memory;
} World;

static void *grow(World *world, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity) return items;
    void *grown = realloc(items, (2 * count + 1) * size);
    if (grown) *capacity = 2 * count + 1;
    else world->out_of_memory = true;
    return grown ? grown : items;
}

/* Zero for what nothing can push, which spares the solver a special case. */
static float inverse_mass(const Body *body) {
    return body->properties.kind == EbBodyKind_DYNAMIC ? 1 / body->properties.mass : 0;
}

static bool moves(const Body *body) { return body->properties.enabled && body->properties.kind != EbBodyKind_STATIC; }
static float radius(const Body *ball) { return ball->shapes.items[0].radius; }
static float left(const Body *ball) { return ball->state.position.x - radius(ball); }

/* Where a point of a body is in the world. */
static Vec point_of(const Body *body, Vec local) {
    return add(body->state.position, turned(local, turn_of(body->state.angle)));
}

/* Solves one contact, whose unit normal points from a to b. The lighter body gives way more. */
static void separate(Body *a, Body *b, Vec normal, float depth, float restitution, float bounce_threshold) {
    float total = inverse_mass(a) + inverse_mass(b);
    if (depth <= 0 || total == 0) return;
    float share_a = inverse_mass(a) / total, share_b = inverse_mass(b) / total;

    /* First move them apart. */
    a->state.position = sub(a->state.position, scale(normal, depth * share_a));
    b->state.position = add(b->state.position, scale(normal, depth * share_b));

    /* Then one impulse cancels their approach, and gives some of it back as a bounce. */
    float approach = fmaxf(dot(sub(a->state.velocity, b->state.velocity), normal), 0);
    float change = approach > bounce_threshold ? approach * (1 + restitution) : approach;
    a->state.velocity = sub(a->state.velocity, scale(normal, change * share_a));
    b->state.velocity = add(b->state.velocity, scale(normal, change * share_b));
}

/* Whether the filters, and the links between the bodies, let a shape of a meet ball b. */
static bool may_meet(const World *world, const Body *a, const EbShapeDef *shape, const Body *b) {
    EbSurface s = shape->surface, t = b->shapes.items[0].surface;
    if (!(s.category & t.mask) || !(t.category & s.mask) || (s.group && s.group == t.group)) return false;
    EACH(const Link, link, world->links) {
        const Body *from = &world->bodies.items[link->a], *to = &world->bodies.items[link->b];
        if (!link->collide && ((from == a && to == b) || (from == b && to == a))) return false;
    }
    return inverse_mass(a) + inverse_mass(b) > 0;
}

/* Ball b overlaps a shape of a by `depth`. If the two may meet, they are noted and separated. */
static void touch(World *world, Body *a, const EbShapeDef *shape, Body *b, Vec normal, float depth) {
    if (depth < -TOUCH_MARGIN || !may_meet(world, a, shape, b)) return;
    const EbShapeDef *other = &b->shapes.items[0];
    if (world->settings.touches) {
        bool in_order = shape->id.index < other->id.index;
        EbTouch pair = {in_order ? shape->id : other->id, in_order ? other->id : shape->id, EbFlag_ON};
        APPEND(world, world->touching, pair);
    }
    float restitution = fmaxf(shape->surface.restitution, other->surface.restitution);
    separate(a, b, normal, depth, restitution, world->settings.bounce_threshold);
}

/* The distance of a point from a shape's outline, which is negative inside, and the direction that leads away. */
static float way_out(const EbShapeDef *shape, Vec point, Vec *normal) {
    bool inside = shape->vertex_count > 2;
    float nearest = INFINITY;
    *normal = vec(1, 0);
    for (uint32_t k = 0; k < shape->vertex_count; k++) {
        Vec from = shape->vertices[k], edge = sub(shape->vertices[(k + 1) % shape->vertex_count], from);
        Vec outward = vec(edge.y, -edge.x);
        inside = inside && dot(outward, sub(point, from)) < 0;
        float along = dot(edge, edge) > 0 ? dot(sub(point, from), edge) / dot(edge, edge) : 0;
        Vec offset = sub(point, add(from, scale(edge, along < 0 ? 0 : along > 1 ? 1 : along)));
        if (length(offset) < nearest) {
            nearest = length(offset);
            /* A point that lies exactly on the edge leaves at a right angle. */
            *normal = direction(nearest > 1e-12f ? offset : outward);
        }
    }
    if (inside) *normal = scale(*normal, -1);
    return inside ? -nearest : nearest;
}

/* Forces change velocities, and then velocities change positions. */
static void integrate(World *world, float h) {
    EACH(Body, body, world->bodies) {
        EbBodyState *state = &body->state;
        const EbBodyProperties *properties = &body->properties;
        if (!moves(body)) continue;
        if (properties->kind == EbBodyKind_DYNAMIC) {
            Vec gravity = scale(world->settings.gravity, properties->gravity_scale);
            state->velocity = add(state->velocity, scale(add(gravity, scale(body->force, inverse_mass(body))), h));
            state->velocity = scale(state->velocity, expf(-properties->linear_damping * h));
            state->spin *= expf(-properties->angular_damping * h);
        }
        state->position = add(state->position, scale(state->velocity, h));
        state->angle += state->spin * h;
    }
}

/* A link that is too short pushes as a contact does. One that is too long pushes the other way. */
static void constrain(World *world) {
    EACH(const Link, link, world->links) {
        Body *a = &world->bodies.items[link->a], *b = &world->bodies.items[link->b];
        Vec span = sub(point_of(b, link->anchor_b), point_of(a, link->anchor_a));
        if (length(span) < link->shortest) {
            separate(a, b, direction(span), link->shortest - length(span), 0, 0);
        } else if (length(span) > link->longest) {
            separate(a, b, scale(direction(span), -1), length(span) - link->longest, 0, 0);
        }
    }
}

static int by_left_edge(const void *first, const void *second) {
    const Body *a = ((const Ball *)first)->body, *b = ((const Ball *)second)->body;
    return left(a) < left(b) ? -1 : left(a) > left(b) ? 1 : (a > b) - (a < b);
}

/* Ball against ball. Sorted by their left edges, each need only look as far as its own right edge. */
static void collide(World *world) {
    if (world->balls.count) qsort(world->balls.items, world->balls.count, sizeof(Ball), by_left_edge);
    for (size_t i = 0; i < world->balls.count; i++) {
        for (size_t j = i + 1; j < world->balls.count; j++) {
            Body *a = world->balls.items[i].body, *b = world->balls.items[j].body;
            if (left(b) > a->state.position.x + radius(a) + TOUCH_MARGIN) break;
            Vec span = sub(b->state.position, a->state.position);
            touch(world, a, &a->shapes.items[0], b, direction(span), radius(a) + radius(b) - length(span));
        }
    }
}

/* Ball against wall. */
static void contain(World *world) {
    EACH(Body, wall, world->bodies) {
        if (!wall->properties.enabled || moves(wall)) continue;
        Vec turn = turn_of(wall->state.angle), back = vec(turn.x, -turn.y);
        EACH(const EbShapeDef, shape, wall->shapes) EACH(const Ball, ball, world->balls) {
            Vec normal, centre = turned(sub(ball->body->state.position, wall->state.position), back);
            float depth = shape->radius + radius(ball->body) - way_out(shape, centre, &normal);
            touch(world, wall, shape, ball->body, turned(normal, turn), depth);
        }
    }
}

/* Short substeps leave a fast ball less room to jump through a wall. */
static void advance(World *world, float dt) {
    world->touching.count = world->balls.count = 0;
    EACH(Body, body, world->bodies) {
        if (moves(body) && body->shapes.count) APPEND(world, world->balls, (Ball){body});
    }
    for (int substep = 0; substep < world->substeps; substep++) {
        integrate(world, dt / (float)world->substeps);
        /* Mending one link disturbs the next, so they take several passes to agree. */
        for (int pass = 0; pass < world->link_passes; pass++) constrain(world);
        collide(world);
        /* Walls come last, so that nothing is left pushed into one. */
        contain(world);
    }
    EACH(Body, body, world->bodies) body->force = vec(0, 0);
}

/* ---- The plugin ---- */

/* The host sends nothing that is not claimed here, and `enginebay check` tests everything that is. */
static const EbClaim CLAIMS[] = {
    {EB_FEATURE_CIRCLE, EbSupport_NATIVE, "ball", NULL},
    {EB_FEATURE_POLYGON_STATIC, EbSupport_NATIVE, "wall", NULL},
    {EB_FEATURE_POLYGON_ROUNDED, EbSupport_NATIVE, "wall", NULL},
    {EB_FEATURE_CAPSULE_STATIC, EbSupport_NATIVE, "wall", NULL},
    {EB_FEATURE_SEGMENT_STATIC, EbSupport_NATIVE, "wall", NULL},
    {EB_FEATURE_KINEMATIC, EbSupport_NATIVE, "a ball with no inverse mass", NULL},
    {EB_FEATURE_FILTER_MASK, EbSupport_NATIVE, "may_meet", NULL},
    {EB_FEATURE_FILTER_GROUP, EbSupport_NATIVE, "may_meet", NULL},
    {EB_FEATURE_DISTANCE, EbSupport_NATIVE, "link", NULL},
    {EB_FEATURE_DISTANCE_LIMIT, EbSupport_NATIVE, "link", NULL},
    {EB_FEATURE_RESTITUTION, EbSupport_NATIVE, "separate", NULL},
    {EB_FEATURE_BOUNCE_THRESHOLD, EbSupport_NATIVE, "separate", NULL},
    {EB_FEATURE_DAMPING, EbSupport_NATIVE, "integrate", NULL},
    {EB_FEATURE_GRAVITY_SCALE, EbSupport_NATIVE, "integrate", NULL},
    {EB_FEATURE_FIXED_ROTATION, EbSupport_NATIVE, "nothing turns a ball", NULL},
    {EB_FEATURE_EVENTS_CONTACT, EbSupport_NATIVE, "World.touching", NULL},
    {EB_FEATURE_SNAPSHOTS, EbSupport_ABSENT, NULL, "it has no snapshot/1 table"},
};

static const EbConcept CONCEPTS[] = {
    {"world", "World"},
    {"body", "Body"},
    {"step", "integrate, constrain, collide, contain"},
    {"teardown", "destroy"},
};

enum { SUBSTEPS, LINK_PASSES };

static const EbSetting SETTINGS[] = {
    [SUBSTEPS] = {"substeps", "Substeps in a step", EbSettingKind_INTEGER, 4, 1, 1000, {NULL, 0}},
    [LINK_PASSES] = {"link_passes", "Passes over the links in a substep", EbSettingKind_INTEGER, 8, 1, 1000, {NULL, 0}},
};

static EbStatus describe(EbDescription *description, const char **message) {
    (void)message;
    *description = (EbDescription){
        .name = "Tiny C",
        .version = "0.1.0",
        .summary = "Balls, links and walls, in one file of C",
        .claims = {CLAIMS, COUNT(CLAIMS)},
        .concepts = {CONCEPTS, COUNT(CONCEPTS)},
        .settings = {SETTINGS, COUNT(SETTINGS)},
    };
    return EbStatus_OK;
}

static EbStatus outcome(const World *world, const char **message) {
    if (world && !world->out_of_memory) return EbStatus_OK;
    *message = "out of memory";
    return EbStatus_ERROR;
}

static EbStatus create(const EbConfig *config, void **engine, const char **message) {
    World *world = *engine = calloc(1, sizeof(World));
    if (world) {
        world->substeps = (int)config->settings.items[SUBSTEPS];
        world->link_passes = (int)config->settings.items[LINK_PASSES];
    }
    return outcome(world, message);
}

/* Where a body is kept. The host keeps its indices dense, and slot 0 stands for the fixed world. */
static size_t slot(EbBodyId id) { return id.generation ? (size_t)id.index + 1 : 0; }

static bool same_shape(EbShapeId a, EbShapeId b) { return a.index == b.index && a.generation == b.generation; }

/* The host ends the touches of a body that it removes or disables, so they must begin anew. */
static void forget_touches(World *world, const Body *body) {
    size_t kept = 0;
    EACH(const EbTouch, pair, world->reported) {
        bool involved = false;
        EACH(const EbShapeDef, shape, body->shapes) {
            involved = involved || same_shape(pair->a, shape->id) || same_shape(pair->b, shape->id);
        }
        if (!involved) world->reported.items[kept++] = *pair;
    }
    world->reported.count = kept;
}

static void add_body(World *world, const EbBodyDef *def, const EbShapeDef *shapes) {
    while (world->bodies.count <= slot(def->state.id)) {
        APPEND(world, world->bodies, (Body){.force = {0, 0}});
        if (world->out_of_memory) return;
    }
    Body *body = &world->bodies.items[slot(def->state.id)];
    body->state = def->state;
    body->properties = def->properties;
    for (uint32_t k = 0; k < def->shape_count; k++) APPEND(world, body->shapes, shapes[def->first_shape + k]);
}

static void set_link(World *world, const EbJointDef *joint) {
    while (world->links.count <= joint->id.index) {
        APPEND(world, world->links, (Link){0});
        if (world->out_of_memory) return;
    }
    world->links.items[joint->id.index] = (Link){
        .a = slot(joint->a),
        .b = slot(joint->b),
        .anchor_a = joint->frame_a.anchor,
        .anchor_b = joint->frame_b.anchor,
        .shortest = joint->limit.enabled ? joint->limit.low : joint->length,
        .longest = joint->limit.enabled ? joint->limit.high : joint->length,
        .collide = joint->collide,
    };
}

/* Applies the batch's lists in the order of its fields. */
static EbStatus apply(void *engine, const EbBatch *batch, const char **message) {
    World *world = engine;
    world->settings = batch->world;
    EACH(const EbJointId, id, batch->removed_joints) world->links.items[id->index] = (Link){0};
    EACH(const EbBodyId, id, batch->removed_bodies) {
        Body *body = &world->bodies.items[slot(*id)];
        forget_touches(world, body);
        free(body->shapes.items);
        memset(body, 0, sizeof *body);
    }
    EACH(const EbBodyDef, def, batch->added_bodies) add_body(world, def, batch->shapes.items);
    if (world->out_of_memory) return outcome(world, message);

    EACH(const EbBodyChange, change, batch->changed_bodies) {
        Body *body = &world->bodies.items[slot(change->state.id)];
        body->state = change->state;
        body->properties = change->properties;
        if (!body->properties.enabled) forget_touches(world, body);
    }
    EACH(const EbShapeChange, change, batch->changed_shapes) {
        EACH(Body, body, world->bodies) EACH(EbShapeDef, shape, body->shapes) {
            if (same_shape(shape->id, change->id)) shape->surface = change->surface;
        }
    }
    EACH(const EbJointDef, joint, batch->added_joints) set_link(world, joint);
    EACH(const EbJointDef, joint, batch->changed_joints) set_link(world, joint);
    EACH(const EbPush, impulse, batch->impulses) {
        Body *body = &world->bodies.items[slot(impulse->body)];
        body->state.velocity = add(body->state.velocity, scale(impulse->linear, inverse_mass(body)));
    }
    EACH(const EbPush, force, batch->forces) {
        Body *body = &world->bodies.items[slot(force->body)];
        body->force = add(body->force, force->linear);
    }
    return outcome(world, message);
}

static int by_shapes(const void *first, const void *second) {
    const EbTouch *p = first, *q = second;
    if (p->a.index != q->a.index) return p->a.index < q->a.index ? -1 : 1;
    return (p->b.index > q->b.index) - (p->b.index < q->b.index);
}

/* Adds to the news each pair of `these` that `those` lacks. Both are sorted, and may repeat themselves. */
static void report_missing(World *world, Touches these, Touches those, EbFlag begins) {
    EACH(const EbTouch, pair, these) {
        if (pair > these.items && by_shapes(pair - 1, pair) == 0) continue;
        if (those.count && bsearch(pair, those.items, those.count, sizeof *pair, by_shapes)) continue;
        APPEND(world, world->news, (EbTouch){pair->a, pair->b, begins});
    }
}

static EbStatus step(void *engine, const EbStepRequest *request, EbOutput *output, const char **message) {
    World *world = engine;
    advance(world, request->dt);

    world->states.count = world->news.count = 0;
    EACH(Body, body, world->bodies) {
        /* Nothing sleeps here, not even a body that arrived asleep from another engine. */
        body->state.asleep = EbFlag_OFF;
        if (moves(body)) APPEND(world, world->states, body->state);
    }

    Touches before = world->reported, now = world->touching;
    if (now.count) qsort(now.items, now.count, sizeof *now.items, by_shapes);
    report_missing(world, before, now, EbFlag_OFF);
    report_missing(world, now, before, EbFlag_ON);
    world->reported = now;
    world->touching = before;

    output->bodies = (EbSlice_BodyState){world->states.items, world->states.count};
    output->touches = (EbSlice_Touch){world->news.items, world->news.count};
    return outcome(world, message);
}

static EbStatus destroy(void *engine, const char **message) {
    World *world = engine;
    (void)message;
    EACH(Body, body, world->bodies) free(body->shapes.items);
    free(world->bodies.items);
    free(world->links.items);
    free(world->balls.items);
    free(world->touching.items);
    free(world->reported.items);
    free(world->news.items);
    free(world->states.items);
    free(world);
    return EbStatus_OK;
}

const EbPluginTable *enginebay_plugin_entry(void) {
    static const EbPluginTable table = {EB_ABI_VERSION, sizeof table, describe, create, apply, step, destroy, NULL};
    return &table;
}
