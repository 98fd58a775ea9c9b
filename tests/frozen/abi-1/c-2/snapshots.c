/* The first plugin in C, built against the second header, with "snapshot/1" added. */

/* This comes first, so its guard keeps out the header beside tiny.c. */
#include "enginebay.h"

const EbPluginTable *first_entry(void);
#define enginebay_plugin_entry first_entry
#include "../c/tiny.c"
#undef enginebay_plugin_entry

#define COPY(world, to, from)                                                     \
    do {                                                                          \
        (to).items = NULL;                                                        \
        (to).count = (to).capacity = 0;                                           \
        for (size_t k = 0; k < (from).count; k++) APPEND(world, to, (from).items[k]); \
    } while (0)

/* Null if memory runs out. The lists that each step fills anew are left empty. */
static World *copy_of(const World *from) {
    World *to = calloc(1, sizeof *to);
    if (!to) return NULL;
    to->settings = from->settings;
    to->substeps = from->substeps;
    to->link_passes = from->link_passes;
    COPY(to, to->links, from->links);
    COPY(to, to->reported, from->reported);
    COPY(to, to->bodies, from->bodies);
    for (size_t i = 0; i < to->bodies.count; i++) COPY(to, to->bodies.items[i].shapes, from->bodies.items[i].shapes);
    if (!to->out_of_memory) return to;
    destroy(to, NULL);
    return NULL;
}

static EbStatus save(void *engine, EbSnapshot *snapshot, const char **message) {
    const World *world = engine;
    snapshot->handle = copy_of(world);
    snapshot->bytes = sizeof(World) + world->bodies.count * (sizeof(Body) + sizeof(EbShapeDef));
    return outcome(snapshot->handle, message);
}

static EbStatus restore(void *engine, void *handle, const char **message) {
    World *world = engine, *copy = copy_of(handle);
    if (!copy) return outcome(copy, message);
    World abandoned = *world;
    *world = *copy;
    *copy = abandoned;
    return destroy(copy, message);
}

static EbStatus release(void *engine, void *handle, const char **message) {
    (void)engine;
    return destroy(handle, message);
}

static EbStatus describe_with_snapshots(EbDescription *description, const char **message) {
    static EbClaim claims[COUNT(CLAIMS) + 1] = {{EB_FEATURE_SNAPSHOTS, EbSupport_NATIVE, "copy_of", NULL}};
    EbStatus status = describe(description, message);
    memcpy(claims + 1, CLAIMS, sizeof CLAIMS);
    description->claims.items = claims;
    description->claims.count = COUNT(claims);
    return status;
}

static const void *extension(const char *name) {
    static const EbSnapshotTable table = {save, restore, release};
    return strcmp(name, EB_EXTENSION_SNAPSHOT_1) == 0 ? &table : NULL;
}

const EbPluginTable *enginebay_plugin_entry(void) {
    static EbPluginTable table;
    table = *first_entry();
    table.describe = describe_with_snapshots;
    table.extension = extension;
    return &table;
}
