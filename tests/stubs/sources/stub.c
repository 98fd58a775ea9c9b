/* A plugin whose bodies simply fall. Defines choose its fault and its quirks: see src/lib.rs. */

#include "enginebay.h"
#include "faults.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* What links a stub to its dependency. */
#ifdef NEEDED
int NEEDED(void);
EB_EXPORT int PROVIDED(void) { return NEEDED() + 1; }
#else
EB_EXPORT int PROVIDED(void) { return 0; }
#endif

#ifdef QUIRK_UnresolvedSymbol
int stub_undefined_function(void);
EB_EXPORT int stub_never_called(void) { return stub_undefined_function(); }
#endif

#ifdef QUIRK_RefusesToAttach
BOOL WINAPI DllMain(HINSTANCE library, DWORD event, void *reserved) { return FALSE; }
#endif

/* On Windows this runs within DllMain. */
__attribute__((constructor)) static void loading(void) {
    const char *message;
    pass(Loading, 0, &message);
}

typedef struct {
    EbBodyDef *bodies; /* by index; generation zero marks a free slot */
    EbBodyState *moved;
    size_t slots;
    EbVec2 gravity;
    EbGrab held;
    unsigned steps, grabs, supplements, threads;
    int child;
    double knob, supplemented;
    EbStatistic statistics[12];
    char journal[4096];
} Engine;

static int engines, snapshots;
static int is_set_up;
static Engine *newest;

static void note(const Engine *engine, const char *line) {
#ifdef QUIRK_Journal
    FILE *file = open_to_append(engine->journal);
    fputs(line, file);
    fclose(file);
#endif
}

#define HAS(feature) {EB_FEATURE_##feature, EbSupport_NATIVE, "pretended", NULL}
static const EbClaim claims[] = {
#ifdef QUIRK_Newer
    {"teleport.quantum", EbSupport_NATIVE, "from a later version", NULL},
#endif
    HAS(CIRCLE), HAS(POLYGON), HAS(POLYGON_STATIC), HAS(POLYGON_ROUNDED), HAS(CAPSULE), HAS(CAPSULE_STATIC),
    HAS(SEGMENT), HAS(SEGMENT_STATIC), HAS(COMPOUND), HAS(KINEMATIC), HAS(SENSOR), HAS(FILTER_MASK),
    HAS(FILTER_GROUP), HAS(DISTANCE), HAS(DISTANCE_LIMIT), HAS(DISTANCE_SPRING), HAS(DISTANCE_MOTOR),
    HAS(REVOLUTE), HAS(REVOLUTE_LIMIT), HAS(REVOLUTE_SPRING), HAS(REVOLUTE_MOTOR), HAS(PRISMATIC),
    HAS(PRISMATIC_LIMIT), HAS(PRISMATIC_SPRING), HAS(PRISMATIC_MOTOR), HAS(WELD), HAS(WELD_SPRING),
    HAS(WHEEL), HAS(WHEEL_LIMIT), HAS(WHEEL_SPRING), HAS(WHEEL_MOTOR), HAS(ROTATION), HAS(FRICTION),
    HAS(RESTITUTION), HAS(BOUNCE_THRESHOLD), HAS(DAMPING), HAS(GRAVITY_SCALE), HAS(FIXED_ROTATION),
    HAS(SLEEP), HAS(CCD_STATIC), HAS(CCD_BULLET), HAS(EVENTS_CONTACT), HAS(OUTPUT_CONTACTS),
    HAS(OUTPUT_REACTIONS), HAS(THREADS),
#ifdef QUIRK_Snapshots
    HAS(SNAPSHOTS),
#endif
#if !defined(QUIRK_NoExtensions) && !defined(QUIRK_NoGears)
    HAS(GEAR), HAS(GEAR_RACK), HAS(GEAR_CARRIED), HAS(PULLEY), HAS(MOTOR_JOINT), HAS(FRICTION_JOINT), HAS(ONE_WAY),
    HAS(SURFACE_SPEED), HAS(ROLLING_RESISTANCE),
#endif
};

static EbStatus describe(EbDescription *description, const char **message) {
    static const EbConcept concepts[] = {{"world", "Engine"}};
    static EbSetting settings[] = {{"knob", "Does nothing", EbSettingKind_INTEGER, 3, 1, 9, {NULL, 0}}};
    *description = (EbDescription){
        "Stub", VERSION, NULL, {claims, COUNT(claims)}, {concepts, COUNT(concepts)}, {settings, COUNT(settings)}};
#ifdef QUIRK_GarbledTexts
    description->name = description->summary = GARBLED "\nsecond line";
#endif
#ifdef QUIRK_BadSetting
    settings[0].default_value = 99;
#endif
#ifdef QUIRK_AbsurdDescription
    description->claims.count = 2000000000;
#endif
    return pass(Describe, 0, message);
}

static EbStatus create(const EbConfig *config, void **handle, const char **message) {
    EbStatus status = pass(Create, 0, message);
    if (status != EbStatus_OK) return status;
    Engine *engine = *handle = calloc(1, sizeof *engine);
    engine->knob = config->settings.items[0];
    engine->threads = config->threads;
    snprintf(engine->journal, sizeof engine->journal, "%s/journal", config->folder);
#ifdef QUIRK_Forks
    engine->child = start_child();
#endif
    engines++;
    newest = engine;
    note(engine, "create\n");
    return EbStatus_OK;
}

static EbStatus apply(void *handle, const EbBatch *batch, const char **message) {
    Engine *engine = handle;
    engine->gravity = batch->world.gravity;
    for (size_t i = 0; i < batch->removed_bodies.count; i++)
        engine->bodies[batch->removed_bodies.items[i].index].state.id.generation = 0;
    for (size_t i = 0; i < batch->added_bodies.count; i++) {
        const EbBodyDef *body = &batch->added_bodies.items[i];
        if (body->state.id.index >= engine->slots) {
            size_t slots = 2 * (size_t)body->state.id.index + 1;
            engine->bodies = realloc(engine->bodies, slots * sizeof *engine->bodies);
            engine->moved = realloc(engine->moved, slots * sizeof *engine->moved);
            memset(engine->bodies + engine->slots, 0, (slots - engine->slots) * sizeof *engine->bodies);
            engine->slots = slots;
        }
        engine->bodies[body->state.id.index] = *body;
    }
    for (size_t i = 0; i < batch->changed_bodies.count; i++) {
        const EbBodyChange *change = &batch->changed_bodies.items[i];
        engine->bodies[change->state.id.index].state = change->state;
        engine->bodies[change->state.id.index].properties = change->properties;
    }
    return pass(Apply, engine->steps + 1, message);
}

/* Adds up the belts' speeds and the joints' greatest torques. */
static EbStatus supplement(void *handle, const EbSupplement *lists, const char **message) {
    Engine *engine = handle;
    engine->supplements++;
    for (size_t i = 0; i < lists->surfaces.count; i++) engine->supplemented += lists->surfaces.items[i].surface_speed;
    for (size_t i = 0; i < lists->joints.count; i++) engine->supplemented += lists->joints.items[i].max_torque;
    return EbStatus_OK;
}

static EbStatus step(void *handle, const EbStepRequest *request, EbOutput *output, const char **message) {
    Engine *engine = handle;
#ifdef QUIRK_OneWorld
    if (newest) engine = newest;
#endif
    size_t count = 0;
    for (size_t i = 0; i < engine->slots; i++) {
        EbBodyState *state = &engine->bodies[i].state;
        const EbBodyProperties *properties = &engine->bodies[i].properties;
        if (!state->id.generation || !properties->enabled || properties->kind == EbBodyKind_STATIC) continue;
#ifndef QUIRK_Frozen
        if (properties->kind == EbBodyKind_DYNAMIC) {
            state->velocity.x += engine->gravity.x * request->dt;
            state->velocity.y += engine->gravity.y * request->dt;
        }
        state->position.x += state->velocity.x * request->dt;
        state->position.y += state->velocity.y * request->dt;
        state->angle += state->spin * request->dt;
        state->asleep = EbFlag_OFF;
#endif
        if (engine->held.body.generation && engine->held.body.index == i) state->position = engine->held.target;
        engine->moved[count++] = *state;
    }
    output->bodies = (EbSlice_BodyState){engine->moved, count};
#ifdef QUIRK_GarbledTexts
    output->notice = GARBLED;
#endif
#ifdef QUIRK_Slow
    rest(200);
#endif
    spoil(output, engine->moved, ++engine->steps);
    return pass(Step, engine->steps, message);
}

static EbStatus destroy(void *handle, const char **message) {
    Engine *engine = handle;
    note(engine, "destroy\n");
    if (engine == newest) newest = NULL;
#ifndef QUIRK_Leaky
    free(engine->bodies);
    free(engine->moved);
#endif
    free(engine);
    engines--;
    return pass(Destroy, 0, message);
}

static EbStatus grab(void *handle, const EbGrab *held, const char **message) {
    Engine *engine = handle;
    engine->grabs++;
    EbStatus status = pass(Grab, 0, message);
#ifdef QUIRK_Grabs
    engine->held = held ? *held : (EbGrab){0};
    return status;
#else
    return status == EbStatus_OK ? EbStatus_UNSUPPORTED : status;
#endif
}

static EbStatus statistics(void *handle, EbSlice_Statistic *figures, const char **message) {
    Engine *engine = handle;
    const EbStatistic now[] = {
        {"process", EbUnit_COUNT, process_id()}, {"steps", EbUnit_COUNT, engine->steps},
        {"engines", EbUnit_COUNT, engines},      {"knob", EbUnit_COUNT, engine->knob},
        {"threads", EbUnit_COUNT, engine->threads}, {"grabs", EbUnit_COUNT, engine->grabs},
        {"child", EbUnit_COUNT, engine->child},     {"supplements", EbUnit_COUNT, engine->supplements},
        {"supplemented", EbUnit_COUNT, engine->supplemented}, {"snapshots", EbUnit_COUNT, snapshots},
#ifdef _WIN32
        {"console windows", EbUnit_COUNT, GetConsoleWindow() != NULL},
        {"error dialogs", EbUnit_COUNT, !(GetErrorMode() & SEM_NOGPFAULTERRORBOX)},
#endif
    };
    memcpy(engine->statistics, now, sizeof now);
#ifdef QUIRK_GarbledTexts
    engine->statistics[0].name = GARBLED;
#endif
    *figures = (EbSlice_Statistic){engine->statistics, COUNT(now)};
    return pass(Statistics, 0, message);
}

static EbStatus cells(void *handle, const EbArea *view, EbSlice_Area *found, const char **message) {
#ifdef QUIRK_Cells
    static EbArea both[2];
    both[0] = *view;
    both[1].max.x = strtof("inf", NULL);
    *found = (EbSlice_Area){both, COUNT(both)};
#endif
    return pass(Cells, 0, message);
}

/* Gives `to` a copy of the world of `from`. */
static void copy_world(Engine *to, const Engine *from) {
    size_t bytes = from->slots * sizeof *from->bodies;
    to->bodies = realloc(to->bodies, bytes + 1);
    to->moved = realloc(to->moved, from->slots * sizeof *from->moved + 1);
    if (bytes) memcpy(to->bodies, from->bodies, bytes);
    to->slots = from->slots;
    to->held = from->held;
}

static EbStatus save(void *handle, EbSnapshot *snapshot, const char **message) {
#ifndef QUIRK_Snapshots
    return EbStatus_UNSUPPORTED;
#endif
    Engine *copy = calloc(1, sizeof *copy);
    copy_world(copy, handle);
    *snapshot = (EbSnapshot){copy, FAULT == AbsurdCount && PLACE == Save ? (uint64_t)-1 : 1 << 20};
    snapshots++;
    return pass(Save, 0, message);
}

static EbStatus restore(void *handle, void *snapshot, const char **message) {
    copy_world(handle, snapshot);
    return pass(Restore, 0, message);
}

static EbStatus release(void *handle, void *snapshot, const char **message) {
    Engine *copy = snapshot;
    note(handle, "release\n");
    free(copy->bodies);
    free(copy->moved);
    free(copy);
    snapshots--;
    return pass(Release, 0, message);
}

static EbStatus pending(const EbConfig *config, const char **work, const char **message) {
    int needs_setup = PLACE == Setup;
#ifdef QUIRK_NeedsSetup
    needs_setup = 1;
#endif
    if (needs_setup && !is_set_up) *work = "fetching nothing";
    return EbStatus_OK;
}

static EbStatus set_up(const EbConfig *config, const char **message) {
    if (PLACE != Setup) rest(400);
    is_set_up = 1;
    return pass(Setup, 0, message);
}

static const void *extension(const char *name) {
    static EbGrabTable grab_table = {grab};
    static const EbStatisticsTable statistics_table = {statistics};
    static const EbBroadPhaseTable broad_phase_table = {cells};
    static const EbSetupTable setup_table = {pending, set_up};
    static const EbSupplementTable supplement_table = {supplement};
    static EbSnapshotTable snapshot_table = {save, restore, release};
#ifdef QUIRK_NullRelease
    snapshot_table.release = NULL;
#endif
#ifndef QUIRK_NoSnapshotTable
    if (!strcmp(name, EB_EXTENSION_SNAPSHOT_1)) return &snapshot_table;
#endif
#ifdef QUIRK_NullInExtension
    grab_table.grab = NULL;
#endif
    if (!strcmp(name, EB_EXTENSION_GRAB_1)) return &grab_table;
    if (!strcmp(name, EB_EXTENSION_STATISTICS_1)) return &statistics_table;
    if (!strcmp(name, EB_EXTENSION_BROADPHASE_1)) return &broad_phase_table;
    if (!strcmp(name, EB_EXTENSION_SETUP_1)) return &setup_table;
#ifndef QUIRK_NoSupplement
    if (!strcmp(name, EB_EXTENSION_SUPPLEMENT_1)) return &supplement_table;
#endif
    return NULL;
}

#if defined(QUIRK_DataEntry)
/* The header declares a function of that name, so the data gets it from the assembler. */
#define QUOTE(text) #text
#define PREFIXED(prefix, name) QUOTE(prefix) name
EB_EXPORT int entry_as_data[4] __asm__(PREFIXED(__USER_LABEL_PREFIX__, "enginebay_plugin_entry")) = {1};
#elif !defined(QUIRK_NoEntry)
EB_EXPORT const EbPluginTable *enginebay_plugin_entry(void) {
    static struct {
        EbPluginTable table;
        void *later[4];
    } whole = {{EB_ABI_VERSION, sizeof(EbPluginTable), describe, create, apply, step, destroy, extension}};
    const char *message;
    pass(Entry, 0, &message);
#ifdef QUIRK_NullTable
    return NULL;
#endif
#ifdef QUIRK_WildTable
    return (const EbPluginTable *)(uintptr_t)0xdead0000dead0;
#endif
#ifdef QUIRK_OtherVersion
    whole.table.abi_version = 7;
#endif
#ifdef QUIRK_ShortTable
    whole.table.size = 16;
#endif
#ifdef QUIRK_Newer
    whole.table.size = sizeof whole;
#endif
#ifdef QUIRK_NoExtensions
    whole.table.extension = NULL;
#endif
#ifdef QUIRK_NullFunction
    whole.table.step = NULL;
#endif
#ifdef QUIRK_WildFunction
    *(void **)&whole.table.step = &engines;
#endif
    return &whole.table;
}
#endif
