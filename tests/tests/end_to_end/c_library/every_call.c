/* Calls every function of the library, and checks what each does. */
#include "check.h"

static void worlds(void) {
    EbpWorld *world;
    EbpWorldState now;
    uint32_t ticks;
    OK(ebp_new_world_in_pixels(50, EBP_Y_DOWN, &world));
    OK(ebp_set_hz(world, 100));
    OK(ebp_set_bounce_threshold(world, 0.25f));
    EbpShape circle = ebp_circle(25);
    EbpBodyId ball = add(world, ebp_dynamic(&circle), 0, 0);
    OK(ebp_advance(world, 0.035f, &ticks));
    OK(ebp_world(world, &now));
    CHECK(ticks == 3 && now.ticks == 3 && now.hz == 100 && now.pixels_per_metre == 50 && now.y_axis == EBP_Y_DOWN);
    NEAR(now.gravity.y, 490.5, 1e-3);
    NEAR(now.time, 0.03, 1e-9);
    NEAR(state(world, ball).mass, 0.7854, 1e-4);

    const EbpPose *poses;
    const EbpLine *lines;
    EbpPose pose;
    size_t count;
    OK(ebp_set_user_data(world, ball, 7));
    OK(ebp_poses(world, &poses, &count));
    OK(ebp_pose(world, ball, &pose));
    CHECK(count == 1 && SAME(poses[0].body, ball) && poses[0].user_data == 7 && poses[0].position.y == pose.position.y);
    CHECK(pose.position.y > 0 && pose.position.y < state(world, ball).position.y);
    OK(ebp_debug_lines(world, &lines, &count));
    CHECK(count > 8 && SAME(lines[count - 1].body, ball) && lines[0].from.x != lines[0].to.x);
    CHECK(strchr(ebp_version(), '.'));
    ebp_free_world(world);
}

static void bodies(void) {
    EbpWorld *world = new_world(0);
    EbpVec2 corners[] = {V(0, 0), V(2, 0), V(2, 2), V(1, 1), V(0, 2)}, point;
    EbpShape shapes[] = {ebp_polygon(corners, 5), ebp_capsule(V(0, 0), V(0, -1), 0.5f), ebp_segment(V(0, 0), V(-3, 0)),
                         ebp_chain(corners, 3), ebp_closed_chain(corners, 3)};
    EbpBody def = ebp_dynamic(shapes);
    shapes[1].density = 0;
    def.shape_count = 5;
    def.name = "odd";
    EbpBodyId first = add_crate(world, -20, 0), body = add(world, def, 10, 0), found;
    EbpBounds bounds;
    const EbpBodyId *all;
    const char *name;
    size_t count;
    OK(ebp_find_body(world, "odd", &found));
    OK(ebp_body_name(world, body, &name));
    OK(ebp_body_bounds(world, body, &bounds));
    OK(ebp_bodies(world, &all, &count));
    CHECK(SAME(found, body) && !strcmp(name, "odd") && ebp_body_number(body) == 1 && count == 2 && SAME(all[0], first));
    NEAR(bounds.low.x + bounds.low.y + bounds.high.x + bounds.high.y, 7 - 1.5 + 12 + 2, 1e-4);
    NEAR(state(world, body).mass, 3, 1e-5);
    NEAR(state(world, body).center_of_mass.x, 11, 1e-5);

    OK(ebp_set_position(world, body, V(5, 6)));
    OK(ebp_set_angle(world, body, 1.5707964f));
    OK(ebp_to_world(world, body, V(1, 0), &point));
    NEAR(point.y, 7, 1e-5);
    OK(ebp_to_local(world, body, point, &point));
    NEAR(point.x, 1, 1e-5);
    OK(ebp_set_velocity(world, body, V(1, 0)));
    OK(ebp_set_spin(world, body, 1));
    OK(ebp_set_damping(world, body, 1, 2));
    OK(ebp_set_mass(world, body, 9));
    OK(ebp_set_gravity(world, V(0, -1)));
    OK(ebp_set_gravity_scale(world, body, 0));
    run(world, 120);
    EbpBodyState now = state(world, body);
    CHECK(now.mass == 9 && now.velocity.y == 0 && now.enabled && now.kind == EBP_BODY_DYNAMIC);
    NEAR(now.velocity.x, 0.368, 0.01);
    NEAR(now.spin, 0.135, 0.01);
    OK(ebp_set_kind(world, body, EBP_BODY_KINEMATIC));
    OK(ebp_set_enabled(world, body, false));
    CHECK(state(world, body).kind == ebp_kinematic(NULL).kind && !state(world, body).enabled);

    def = ebp_dynamic(shapes);
    def.asleep = true;
    EbpBodyId sleeper = add(world, def, 50, 0);
    CHECK(state(world, sleeper).asleep);
    OK(ebp_wake(world, sleeper));
    run(world, 1);
    CHECK(!state(world, sleeper).asleep);
    ebp_free_world(world);
}

static void surfaces(void) {
    EbpWorld *world = new_world(-10);
    EbpBodyId ground = add_floor(world), box = add_crate(world, 0, 0.5f);
    OK(ebp_set_surface_speed(world, ground, "slab", 1));
    run(world, 60);
    NEAR(state(world, box).velocity.x, 1, 0.01);
    OK(ebp_set_friction(world, box, NULL, 0));
    OK(ebp_set_restitution(world, box, NULL, 1));
    OK(ebp_set_position(world, box, V(0, 0.6f)));
    OK(ebp_set_velocity(world, box, V(3, -5)));
    run(world, 6);
    CHECK(state(world, box).velocity.y > 4 && state(world, box).velocity.x > 2.99);
    OK(ebp_set_filter(world, box, NULL, 1, 0, 0));
    run(world, 150);
    CHECK(state(world, box).position.y < -0.5);
    FAILS(ebp_set_friction(world, ground, "slap", 1), EBP_ERROR_NOT_FOUND, "slab");
    ebp_free_world(world);
}

static void pushes(void) {
    EbpWorld *world = new_world(0);
    EbpBodyId a = add_crate(world, 0, 0), b = add_crate(world, 0, 10), c = add_crate(world, 0, 20);
    OK(ebp_apply_impulse(world, a, V(1, 0)));
    OK(ebp_apply_impulse_at(world, a, V(0, 2), V(0.5f, 0)));
    OK(ebp_apply_angular_impulse(world, a, 0.5f));
    OK(ebp_apply_force(world, b, V(120, 0)));
    OK(ebp_apply_force_at(world, b, V(0, 240), V(0.5f, 10)));
    OK(ebp_apply_torque(world, b, 60));
    OK(ebp_explode(world, V(-1, 20), 3, 2));
    run(world, 1);
    for (int i = 0; i < 2; i++) {
        EbpBodyState now = state(world, i ? b : a);
        NEAR(now.velocity.x, 1, 1e-3);
        NEAR(now.velocity.y, 2, 1e-3);
        NEAR(now.spin, 9, 1e-2);
    }
    CHECK(state(world, c).velocity.x > 1);
    OK(ebp_grab(world, c, state(world, c).position));
    OK(ebp_drag(world, V(-3, 20)));
    run(world, 120);
    NEAR(state(world, c).position.x, -3, 0.05);
    OK(ebp_release(world));
    OK(ebp_drag(world, V(9, 20)));
    run(world, 10);
    NEAR(state(world, c).position.x, -3, 0.1);
    ebp_free_world(world);
}

static void characters(void) {
    EbpWorld *world = new_world(-10);
    EbpShape plank = ebp_rectangle(20, 0.2f), figure = ebp_capsule(V(0, 0.4f), V(0, 1.4f), 0.4f);
    EbpCharacter gait = ebp_character(1, 1);
    EbpBody def = ebp_dynamic(&figure);
    EbpGround ground;
    plank.one_way = V(0, 1);
    def.character = &gait;
    EbpBodyId ledge = add(world, ebp_fixed(&plank), 0, -0.1f), hero = add(world, def, 0, 0);
    gait.speed = 4;
    OK(ebp_set_character(world, hero, &gait));
    for (int tick = 0; tick < 60; tick++) {
        OK(ebp_walk(world, hero, 1));
        run(world, 1);
    }
    OK(ebp_ground(world, hero, &ground));
    CHECK(ground.found && SAME(ground.body, ledge) && ground.normal.y > 0.99 && state(world, hero).position.x > 1.5);
    OK(ebp_jump(world, hero));
    run(world, 50);
    OK(ebp_ground(world, hero, &ground));
    CHECK(!ground.found && state(world, hero).position.y > 0.9);
    run(world, 70);
    OK(ebp_drop_through(world, hero));
    run(world, 90);
    CHECK(state(world, hero).position.y < -1);
    ebp_free_world(world);
}

static EbpJointId join(EbpWorld *world, EbpJoint joint) {
    EbpJointId id;
    OK(ebp_add_joint(world, &joint, &id));
    return id;
}

static EbpJointState joint_state(EbpWorld *world, EbpJointId joint) {
    EbpJointState result;
    OK(ebp_joint(world, joint, &result));
    return result;
}

static void a_winch_is_read_tick_by_tick(void) {
    EbpWorld *world = new_world(-10);
    EbpShape box = ebp_rectangle(1, 1);
    EbpBody body = ebp_dynamic(&box);
    body.inertia = 5;
    body.user_data = 7;
    EbpBodyId crate = add(world, body, 0, 0);
    EbpJoint rope = ebp_distance(ebp_background(), crate, V(0, 5), V(0, 0));
    EbpJointId winch;
    EbpJointLoad load;
    EbpHit hit;
    uint32_t ticks;
    OK(ebp_add_joint(world, &rope, &winch));
    OK(ebp_set_limits(world, winch, 1, 6));
    OK(ebp_set_motor(world, winch, -2, 1000));
    FAILS(ebp_joint_load(world, winch, &load), EBP_ERROR_INVALID, "measure_joints");
    OK(ebp_measure_joints(world, true));
    OK(ebp_accumulate(world, 0.055f, &ticks));
    run(world, (int)ticks);
    EbpJointState now = joint_state(world, winch);
    CHECK(ticks == 6 && now.has_limits && now.limits[1] == 6 && state(world, crate).inertia == 5);
    OK(ebp_joint_load(world, winch, &load));
    NEAR(now.speed, -2, 0.01);
    NEAR(load.force, 10, 0.1);
    OK(ebp_cast_ray(world, V(-5, 0), V(5, 0), NULL, &hit));
    CHECK(hit.user_data == 7);
    ebp_free_world(world);
}

static void joints(void) {
    EbpWorld *world = new_world(-10);
    EbpBodyId none = ebp_background(), b[9];
    for (int i = 0; i < 9; i++) b[i] = add_crate(world, 5.0f * (float)i, 0);
    EbpJoint def = ebp_revolute(none, b[0], V(0, 0));
    def.name = "axle";
    EbpJointId hinge = join(world, def), rail = join(world, ebp_prismatic(none, b[1], V(5, 0), V(0, 1))), found;
    EbpJointId gear = join(world, ebp_gear(hinge, rail, 2)), drive = join(world, ebp_drive(none, b[2], 500, 500));
    EbpJointId wheel = join(world, ebp_wheel(none, b[3], V(15, 0), V(0, 1)));
    EbpJointId rope = join(world, ebp_distance(none, b[4], V(20, 3), V(20, 0)));
    join(world, ebp_pulley(b[5], b[6], V(25, 0), V(30, 0), V(25, 9), V(30, 9), 1));
    join(world, ebp_friction(none, b[7], 20, 1));
    def = ebp_weld(none, b[8], V(40, 0));
    def.break_force = 5;
    EbpJointId weld = join(world, def);
    CHECK(SAME(await_event(world, EBP_EVENT_JOINT_BROKE).joint, weld));

    OK(ebp_set_motor(world, hinge, -1, 1000));
    OK(ebp_set_target(world, drive, V(10, 1), 0.5f));
    OK(ebp_set_spring(world, wheel, 2, 1));
    OK(ebp_set_limits(world, rope, 0, 4));
    run(world, 120);
    NEAR(joint_state(world, hinge).coordinate, -1, 0.02);
    NEAR(joint_state(world, rail).coordinate, 0.5, 0.02);
    NEAR(joint_state(world, drive).coordinate, 0.5, 0.02);
    NEAR(joint_state(world, wheel).coordinate, -10 / 157.9, 0.005);
    NEAR(joint_state(world, rope).anchors[1].y, -1, 0.02);
    NEAR(state(world, b[5]).position.y + state(world, b[7]).position.y, 0, 0.02);
    CHECK(SAME(joint_state(world, rope).a, none) && SAME(joint_state(world, rope).b, b[4]));

    const EbpJointId *all;
    const char *name;
    size_t count;
    OK(ebp_find_joint(world, "axle", &found));
    OK(ebp_joint_name(world, found, &name));
    CHECK(SAME(found, hinge) && !strcmp(name, "axle") && ebp_joint_number(gear) == 2);
    OK(ebp_remove_joint(world, hinge));
    OK(ebp_joints(world, &all, &count));
    CHECK(count == 6);
    FAILS(ebp_remove_joint(world, gear), EBP_ERROR_STALE, "joint");
    ebp_free_world(world);
}

static void systems(void) {
    EbpWorld *world = new_world(-10);
    EbpFluid pond = ebp_fluid(V(-5, -5), V(5, 0)), air = ebp_fluid_everywhere();
    EbpFluidId water, wind, found;
    EbpBodyId raft = add_crate(world, 0, 0), head, drop;
    pond.name = "pond";
    OK(ebp_add_fluid(world, &air, &wind));
    OK(ebp_remove_fluid(world, wind));
    OK(ebp_add_fluid(world, &pond, &water));
    OK(ebp_find_fluid(world, "pond", &found));
    run(world, 30);
    NEAR(state(world, raft).position.y, 0, 0.01);
    pond.corners[1].y = 3;
    OK(ebp_set_fluid(world, water, &pond));
    run(world, 30);
    CHECK(SAME(found, water) && state(world, raft).position.y > 0.1);

    EbpRagdoll doll = ebp_ragdoll(1.8f);
    EbpRagdollParts parts;
    doll.name = "doll";
    doll.position = V(20, 0);
    OK(ebp_add_ragdoll(world, &doll, &parts));
    OK(ebp_find_body(world, "doll.head", &head));
    CHECK(SAME(head, parts.bodies[1]) && state(world, head).position.y > 0.3 && state(world, head).position.x == 20);

    EbpShape circle = ebp_circle(0.1f);
    EbpBody model = ebp_dynamic(&circle);
    EbpEmitter rain = ebp_emitter(&model);
    EbpEmitterId emitter, named;
    model.name = "rain";
    model.user_data = 5;
    rain.lifetime = 0.1f;
    rain.cap = 1;
    OK(ebp_add_emitter(world, &rain, &emitter));
    OK(ebp_find_emitter(world, "rain", &named));
    OK(ebp_spawn(world, named, V(40, 0), V(2, 0), &drop));
    OK(ebp_spawn(world, named, V(50, 0), V(2, 0), &head));
    CHECK(state(world, drop).position.x == 40 && state(world, drop).velocity.x == 2 && head.bits == 0);
    EbpEvent gone = await_event(world, EBP_EVENT_REMOVED);
    CHECK(SAME(gone.a.body, drop) && gone.a.user_data == 5);
    OK(ebp_set_emitter_rate(world, emitter, 30));
    CHECK(SAME(await_event(world, EBP_EVENT_SPAWNED).emitter, emitter));
    ebp_free_world(world);
}

static void events(void) {
    EbpWorld *world = new_world(-10);
    EbpShape zone = ebp_rectangle(4, 0.2f);
    zone.sensor = true;
    EbpBodyId ground = add_floor(world), box = add_crate(world, 0, 3), gate = add(world, ebp_fixed(&zone), 0, 2);
    OK(ebp_measure_impacts(world, true));
    CHECK(SAME(await_event(world, EBP_EVENT_SENSOR_BEGIN).a.body, gate));
    CHECK(SAME(await_event(world, EBP_EVENT_SENSOR_END).b.body, box));
    EbpEvent landing = await_event(world, EBP_EVENT_CONTACT_BEGIN);
    OK(ebp_remove_body(world, ground));
    CHECK(!strcmp(landing.a.name, "floor") && !strcmp(landing.a.shape_name, "slab") && !strcmp(landing.b.name, ""));
    CHECK(landing.impact.measured && landing.impact.normal.y > 0.99);
    NEAR(landing.impact.speed, 7.07, 0.15);
    CHECK(SAME(await_event(world, EBP_EVENT_CONTACT_END).a.body, ground));
    ebp_free_world(world);
}

static void queries(void) {
    EbpWorld *world = new_world(0);
    EbpBodyId ground = add_floor(world), box = add_crate(world, 0, 0.5f);
    EbpFilter filter = ebp_filter();
    EbpShape probe = ebp_circle(0.5f);
    const EbpBodyId *found;
    const EbpHit *hits;
    EbpHit hit;
    size_t count;
    OK(ebp_cast_ray(world, V(0, 5), V(0, -5), NULL, &hit));
    CHECK(hit.found && SAME(hit.body, box) && hit.normal.y == 1);
    NEAR(hit.distance + hit.fraction + hit.point.y, 5.4, 1e-4);
    filter.ignored = box;
    OK(ebp_cast_ray(world, V(0, 5), V(0, -5), &filter, &hit));
    CHECK(SAME(hit.body, ground) && !strcmp(hit.shape_name, "slab"));
    OK(ebp_cast_ray_all(world, V(0, 5), V(0, -5), NULL, &hits, &count));
    CHECK(count == 2 && SAME(hits[1].body, ground));
    OK(ebp_cast_shape(world, &probe, V(0, 5), V(0, -5), NULL, &hit));
    NEAR(hit.distance, 3.5, 0.01);
    filter.only = EBP_BODY_DYNAMIC;
    OK(ebp_cast_shape(world, &probe, V(0, 5), V(0, -5), &filter, &hit));
    CHECK(!hit.found && !strcmp(hit.shape_data, ""));
    OK(ebp_overlap_point(world, V(0, 9), NULL, &found, &count));
    CHECK(count == 0 && !found);
    OK(ebp_overlap_shape(world, &probe, V(0, 0), NULL, &found, &count));
    CHECK(count == 2);
    OK(ebp_touching(world, box, &found, &count));
    CHECK(count == 1 && SAME(found[0], ground));
    ebp_free_world(world);
}

static const char LEVEL[] =
    "{ \"counters\": { \"score\": 1 }, \"camera\": { \"center\": [1, 2], \"size\": [30, 20] },"
    "  \"chunks\": { \"size\": 16, \"radius\": 20 },"
    "  \"bodies\": [{ \"name\": \"ball\", \"circle\": 1, \"data\": [7], \"counters\": { \"life\": 3 } },"
    "    { \"name\": \"far\", \"circle\": 1, \"position\": [90, 0], \"sensor\": true, \"one_way\": true }],"
    "  \"actions\": [{ \"key\": \"up\", \"remove\": \"ball\" }] }";

static void levels(void) {
    EbpWorld *world, *copy;
    EbpBodyId ball, far;
    EbpCamera camera;
    const char *text, *const *warnings;
    double value;
    size_t count;
    EbpFile files[] = {{"main.json", "{ \"include\": [\"part.json\"] }"}, {"part.json", LEVEL}};
    OK(ebp_from_files(files, 2, &copy));
    OK(ebp_find_body(copy, "far", &far));
    ebp_free_world(copy);

    OK(ebp_from_text(LEVEL, &world));
    OK(ebp_start_recording(world));
    OK(ebp_warnings(world, &warnings, &count));
    CHECK(count == 1 && strstr(warnings[0], "one_way"));
    OK(ebp_camera(world, &camera));
    CHECK(camera.found && camera.center.y == 2 && camera.size.x == 30);
    OK(ebp_find_body(world, "ball", &ball));
    OK(ebp_find_body(world, "far", &far));
    OK(ebp_body_data(world, ball, &text));
    OK(ebp_body_counter(world, ball, "life", &value));
    CHECK(!strcmp(text, "[7]") && value == 3);
    OK(ebp_set_counter(world, "score", 12));
    OK(ebp_set_key(world, "up", true));
    CHECK(SAME(await_event(world, EBP_EVENT_REMOVED).a.body, ball) && state(world, far).position.y == 0);
    OK(ebp_set_focus(world, V(90, 0)));
    run(world, 20);
    CHECK(state(world, far).position.y < 0);
    OK(ebp_recording(world, &text));
    CHECK(strstr(text, "\"recording\""));
    OK(ebp_to_scene(world, &text));
    OK(ebp_from_text(text, &copy));
    OK(ebp_counter(copy, "score", &value));
    CHECK(value == 12);
    ebp_free_world(copy);
    ebp_free_world(world);

    FAILS(ebp_load("absent.json", &world), EBP_ERROR_FILE, "absent.json");
    FAILS(ebp_from_text("{ \"bodies\": [{ \"circel\": 1 }] }", &world), EBP_ERROR_FILE, "circle");
    CHECK(!world);
}

static void snapshots_and_engines(void) {
    EbpWorld *world = new_world(-10);
    EbpSnapshot *saved;
    EbpSnapshotInfo info;
    EbpBodyId later[2];
    uint64_t hashes[2];
    const char *name, *const *notices;
    size_t count;
    bool exact;
    OK(ebp_set_threads(world, 2));
    OK(ebp_set_engine(world, "builtin:substeps=8"));
    FAILS(ebp_set_engine(world, "absent"), EBP_ERROR_ENGINE, "absent");
    OK(ebp_engine(world, &name));
    OK(ebp_notices(world, &notices, &count));
    CHECK(!strcmp(name, "builtin:substeps=8") && count == 0);
    add_floor(world);
    add_crate(world, 0, 0.6f);
    run(world, 20);
    OK(ebp_snapshot(world, &saved));
    for (int i = 0; i < 2; i++) {
        later[i] = add_crate(world, 0.6f, 1.6f);
        run(world, 40);
        hashes[i] = hash(world);
        OK(ebp_restore(world, saved, &exact));
        CHECK(exact && hash(world) != hashes[i]);
    }
    CHECK(hashes[0] == hashes[1] && SAME(later[0], later[1]));
    ebp_free_world(world);
    OK(ebp_snapshot_info(saved, &info));
    CHECK(info.ticks == 20 && info.bytes > 0);
    ebp_free_snapshot(saved);
}

static void mistakes(void) {
    EbpWorld *world = new_world(-10), *other = new_world(-10), *none = world;
    EbpBodyId box = add_crate(world, 0, 0), id = box;
    EbpShape shape = ebp_polygon(NULL, 3);
    EbpBody body = ebp_dynamic(&shape);
    EbpJoint joint = ebp_weld(ebp_background(), box, V(0, 0));
    EbpEmitter emitter = ebp_emitter(NULL);
    EbpFilter filter = ebp_filter();
    EbpBodyState now;
    const EbpBodyId *found;
    size_t count = 9;
    uint64_t before = hash(world);

    FAILS(ebp_step(NULL), EBP_ERROR_INVALID, "`world` is null");
    FAILS(ebp_new_world(NULL), EBP_ERROR_INVALID, "is null");
    FAILS(ebp_body(world, box, NULL), EBP_ERROR_INVALID, "is null");
    FAILS(ebp_bodies(world, &found, NULL), EBP_ERROR_INVALID, "`count` is null");
    FAILS(ebp_bodies(NULL, &found, &count), EBP_ERROR_INVALID, "`world` is null");
    FAILS(ebp_add_body(world, NULL, &id), EBP_ERROR_INVALID, "`body` is null");
    CHECK(count == 0 && !found && id.bits == 0);
    FAILS(ebp_add_body(world, &body, NULL), EBP_ERROR_INVALID, "`points` is null");
    FAILS(ebp_add_emitter(world, &emitter, NULL), EBP_ERROR_INVALID, "`body` is null");
    FAILS(ebp_restore(world, NULL, NULL), EBP_ERROR_INVALID, "`snapshot` is null");
    FAILS(ebp_find_body(world, NULL, &id), EBP_ERROR_INVALID, "`name` is null");
    FAILS(ebp_find_body(world, "caf\xe9", &id), EBP_ERROR_INVALID, "UTF-8");
    FAILS(ebp_find_body(world, "nobody", &id), EBP_ERROR_NOT_FOUND, "nobody");
    body.shape_count = (size_t)-1;
    FAILS(ebp_add_body(world, &body, NULL), EBP_ERROR_INVALID, "`shapes` cannot have");

    body.shape_count = 1;
    memset(&shape, 0, sizeof shape);
    FAILS(ebp_add_body(world, &body, NULL), EBP_ERROR_INVALID, "EBP_SHAPE_");
    joint.high = 1;
    FAILS(ebp_add_joint(world, &joint, NULL), EBP_ERROR_INVALID, "without `has_limits`");
    joint.high = 0;
    joint.kind = filter.only = 99;
    FAILS(ebp_add_joint(world, &joint, NULL), EBP_ERROR_INVALID, "EBP_JOINT_");
    FAILS(ebp_overlap_point(world, V(0, 0), &filter, &found, &count), EBP_ERROR_INVALID, "EBP_BODY_");
    FAILS(ebp_set_kind(world, box, 0), EBP_ERROR_INVALID, "EBP_BODY_");
    FAILS(ebp_new_world_in_pixels(50, 7, &none), EBP_ERROR_INVALID, "EBP_Y_");

    shape = ebp_circle(-1);
    FAILS(ebp_add_body(world, &body, NULL), EBP_ERROR_INVALID, "");
    shape.radius = 1;
    body.mass = NAN;
    FAILS(ebp_add_body(world, &body, NULL), EBP_ERROR_INVALID, "mass");
    FAILS(ebp_set_velocity(world, box, V(NAN, 0)), EBP_ERROR_INVALID, "velocity");
    FAILS(ebp_body(world, id, &now), EBP_ERROR_STALE, "");
    add_crate(other, 0, 0);
    FAILS(ebp_body(other, box, &now), EBP_ERROR_STALE, "");
    CHECK(!none && hash(world) == before);
    ebp_free_world(NULL);
    ebp_free_snapshot(NULL);
    ebp_free_world(other);
    ebp_free_world(world);
}

int main(void) {
    CHECK(!strcmp(ebp_error(), "") && EB_ABI_VERSION == 1);
    a_winch_is_read_tick_by_tick();
    worlds();
    bodies();
    surfaces();
    pushes();
    characters();
    joints();
    systems();
    events();
    queries();
    levels();
    snapshots_and_engines();
    mistakes();
    puts("every call works");
    return 0;
}
