/* usage: game SCENE [ENGINE]
 * Runs the scene, and the same world as it is made in code, for 120 ticks. Prints the hash of each, the engine that it
 * ended on and any failure of that, and records the second in game.replay. */
#include "check.h"

static EbpWorld *made_in_code(void) {
    EbpWorld *world;
    OK(ebp_new_world(&world));
    OK(ebp_start_recording(world));
    add_floor(world);
    EbpBodyId box = add_crate(world, 0, 1);
    EbpShape circle = ebp_circle(0.5f);
    EbpBody ball = ebp_dynamic(&circle);
    circle.restitution = 0.5f;
    ball.velocity = V(-2, 0);
    EbpJoint rod = ebp_distance(box, add(world, ball, 3, 2), V(0, 1), V(3, 2));
    OK(ebp_add_joint(world, &rod, NULL));
    return world;
}

static void play(EbpWorld *world, const char *engine) {
    if (engine) OK(ebp_set_engine(world, engine));
    for (int tick = 0; tick < 120; tick++) {
        const EbpEvent *events;
        size_t count;
        OK(ebp_step(world));
        OK(ebp_events(world, &events, &count));
        for (size_t i = 0; i < count; i++) {
            if (events[i].kind == EBP_EVENT_ENGINE_FAILED) fprintf(stderr, "failed: %s\n", events[i].message);
        }
    }
    OK(ebp_engine(world, &engine));
    printf("%016llx %s\n", (unsigned long long)hash(world), engine);
}

int main(int count, char **arguments) {
    EbpWorld *loaded, *made = made_in_code();
    const char *text;
    CHECK(count > 1);
    OK(ebp_load(arguments[1], &loaded));
    play(loaded, arguments[2]);
    play(made, arguments[2]);
    OK(ebp_recording(made, &text));
    FILE *file = fopen("game.replay", "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
    ebp_free_world(loaded);
    ebp_free_world(made);
    return 0;
}
