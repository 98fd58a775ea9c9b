/* A plugin that moves nothing. It gives a notice for each entry that "supplement/1" brings, with every field, so
 * that a test sees them as this header lays them out. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "enginebay.h"

#define CLAIM(feature) {EB_FEATURE_##feature, EbSupport_NATIVE, "a notice", NULL}

static const EbClaim CLAIMS[] = {
    CLAIM(CIRCLE), CLAIM(REVOLUTE), CLAIM(PRISMATIC),
    CLAIM(ONE_WAY), CLAIM(SURFACE_SPEED), CLAIM(ROLLING_RESISTANCE),
    CLAIM(GEAR), CLAIM(GEAR_RACK), CLAIM(GEAR_CARRIED), CLAIM(PULLEY), CLAIM(MOTOR_JOINT), CLAIM(FRICTION_JOINT),
};

typedef struct { char text[4096]; } Notices;

#define NOTE(notices, ...)                                                         \
    do {                                                                           \
        size_t used = strlen((notices)->text);                                     \
        snprintf((notices)->text + used, sizeof (notices)->text - used, __VA_ARGS__); \
    } while (0)

static EbStatus describe(EbDescription *description, const char **message) {
    (void)message;
    *description = (EbDescription){
        .name = "Supplements",
        .version = "1",
        .summary = "Tells what it is sent",
        .claims = {CLAIMS, sizeof CLAIMS / sizeof *CLAIMS},
    };
    return EbStatus_OK;
}

static EbStatus create(const EbConfig *config, void **engine, const char **message) {
    (void)config;
    if ((*engine = calloc(1, sizeof(Notices)))) return EbStatus_OK;
    *message = "out of memory";
    return EbStatus_ERROR;
}

static EbStatus supplement(void *engine, const EbSupplement *more, const char **message) {
    Notices *notices = engine;
    (void)message;
    for (size_t k = 0; k < more->surfaces.count; k++) {
        const EbSurfaceSupplement *it = &more->surfaces.items[k];
        NOTE(notices, "shape %u: one_way %g %g speed %g rolling %g passes %d\n", (unsigned)it->id.index, it->one_way.x,
             it->one_way.y, it->surface_speed, it->rolling_resistance, it->passes_one_way != EbFlag_OFF);
    }
    for (size_t k = 0; k < more->joints.count; k++) {
        const EbJointSupplement *it = &more->joints.items[k];
        NOTE(notices, "joint %u: of %u %u ratio %g error %g rope %g over %g %g %g %g target %g %g %.2f most %g %g\n",
             (unsigned)it->id.index, (unsigned)it->first.index, (unsigned)it->second.index, it->ratio, it->error,
             it->rope, it->ground_a.x, it->ground_a.y, it->ground_b.x, it->ground_b.y, it->target.anchor.x,
             it->target.anchor.y, it->target.angle, it->max_force, it->max_torque);
    }
    return EbStatus_OK;
}

static const char *name_of(EbJointKind kind) {
    switch (kind) {
    case EbJointKind_GEAR: return "gear";
    case EbJointKind_PULLEY: return "pulley";
    case EbJointKind_MOTOR: return "motor";
    case EbJointKind_FRICTION: return "friction";
    default: return NULL;
    }
}

static EbStatus apply(void *engine, const EbBatch *batch, const char **message) {
    Notices *notices = engine;
    (void)message;
    for (size_t k = 0; k < batch->added_joints.count; k++) {
        const EbJointDef *joint = &batch->added_joints.items[k];
        const char *name = name_of(joint->kind);
        if (name) NOTE(notices, "joint %u: %s\n", (unsigned)joint->id.index, name);
    }
    return EbStatus_OK;
}

static EbStatus step(void *engine, const EbStepRequest *request, EbOutput *output, const char **message) {
    Notices *notices = engine;
    (void)request;
    (void)message;
    output->notice = notices->text[0] ? notices->text : NULL;
    return EbStatus_OK;
}

static EbStatus destroy(void *engine, const char **message) {
    (void)message;
    free(engine);
    return EbStatus_OK;
}

static const void *extension(const char *name) {
    static const EbSupplementTable table = {supplement};
    return strcmp(name, EB_EXTENSION_SUPPLEMENT_1) == 0 ? &table : NULL;
}

const EbPluginTable *enginebay_plugin_entry(void) {
    static const EbPluginTable table = {EB_ABI_VERSION, sizeof table, describe, create, apply, step, destroy, extension};
    return &table;
}
