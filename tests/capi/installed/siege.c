// Runs a scenario on its own allocator, draws it, goes through a save, and prints its hash.

#define _POSIX_C_SOURCE 200112L

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <phalanx.h>

static size_t held, most;

static void check(PhxStatus status) {
    if (status != PHX_OK) {
        fprintf(stderr, "%s\n", phx_last_message());
        exit(1);
    }
}

static void *allocate(void *user, size_t size, size_t alignment) {
    void *memory;
    (void)user;
    held += size;
    most = held > most ? held : most;
    return posix_memalign(&memory, alignment < sizeof memory ? sizeof memory : alignment, size) ? NULL : memory;
}

static void release(void *user, void *memory, size_t size, size_t alignment) {
    (void)user, (void)alignment;
    held -= size;
    free(memory);
}

// Into buffers of the very size that is asked for, so that the sanitizer guards their ends.
static void draw(PhxWorld world) {
    PhxWorldInfo info;
    PhxPalettes buffers[256];
    check(phx_world_info(world, &info, sizeof info));
    for (uint32_t i = 0; i < info.kind_count; i++) {
        PhxKindInfo kind;
        check(phx_kind_info(world, (PhxKind){i + 1}, &kind, sizeof kind));
        buffers[i] = (PhxPalettes){malloc(kind.palette_len * sizeof(float)), kind.palette_len};
    }
    check(phx_world_draw_aged(world, 0, buffers, info.kind_count));
    for (uint32_t i = 0; i < info.kind_count; i++) free(buffers[i].floats);
}

static void save_and_restore(PhxWorld world) {
    size_t count;
    check(phx_world_save(world, NULL, 0, &count));
    void *bytes = malloc(count);
    check(phx_world_save(world, bytes, count, &count));
    check(phx_world_simulate(world));
    check(phx_world_restore(world, bytes, count));
    free(bytes);
}

int main(int count, char **arguments) {
    if (count != 3) return fprintf(stderr, "usage: siege FILE STEPS\n"), 2;
    check(phx_set_allocator(allocate, release, NULL));

    PhxWorldDef options;
    PhxWorld world;
    check(phx_default_world_def(&options, sizeof options));
    check(phx_world_create(&options, &world));
    PhxFileDef file;
    PhxKind first;
    check(phx_default_file_def(&file, sizeof file));
    file.path = arguments[1];
    check(phx_world_add_file(world, &file, &first));

    for (int step = atoi(arguments[2]); step > 0; step--) {
        check(phx_world_simulate(world));
        if (step % 10 == 0) draw(world);
        if (step % 300 == 0) save_and_restore(world);
    }
    uint64_t hash;
    check(phx_world_state_hash(world, &hash));
    check(phx_world_destroy(world));
    printf("%016" PRIx64 "\n", hash);

    // The tables of ids stay.
    fprintf(stderr, "it held at most %zu bytes, and has %zu left\n", most, held);
    return most > 1000000 && held < 10000 && phx_set_allocator(allocate, release, NULL) == PHX_BUSY ? 0 : 1;
}
