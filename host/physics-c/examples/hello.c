/* cc hello.c $(pkg-config --cflags --libs enginebay-physics-static) */
#include <enginebay_physics.h>
#include <stdio.h>

int main(void) {
    EbpShape line = ebp_segment(ebp_vec2(-10, 0), ebp_vec2(10, 0)), circle = ebp_circle(0.5f);
    EbpBody ground = ebp_fixed(&line), ball = ebp_dynamic(&circle);
    EbpWorld *world;
    EbpBodyId id;
    EbpBodyState state;
    ball.position.y = 5;

    /* A status is 0 if the call has worked. */
    bool failed = ebp_new_world(&world) || ebp_add_body(world, &ground, NULL) || ebp_add_body(world, &ball, &id);
    do {
        failed = failed || ebp_step(world) || ebp_body(world, id, &state);
    } while (!failed && !state.asleep);

    if (failed) {
        fprintf(stderr, "%s\n", ebp_error());
    } else {
        printf("The ball rests at y = %.2f\n", state.position.y);
    }
    ebp_free_world(world);
    return failed;
}
