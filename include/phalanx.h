// phalanx: animation and behaviour trees for crowds, from C99 or C++. docs/c-api.md is the guide.
// .ci/header generates include/phalanx.h from src/capi; make changes there.
//
// Statuses     Every call returns one, and phx_last_message says why it failed. A call that refuses its
//              arguments has changed nothing, and has written no output but a list's count.
//
// Pointers     Each is valid for the size that is stated, or else for one element, and none is null unless
//              that is stated or its array is empty. Strings are UTF-8 and end with a NUL. An output
//              overlaps no other argument. What you pass stays yours, and is not used after the call,
//              except callbacks and their `user`.
//
// Lent memory  A call that "lends" gives a pointer into the world. Never free it. It lasts until the next
//              call on that world that spawns, despawns, adds or removes a kind, runs a stage, culls, bakes,
//              draws, resets, reloads, restores, loads, sets a team or a variable, or destroys. Do not use it
//              during a call on that world. Write a team's or a global variable's column only before your
//              next call.
//
// Definitions  A Phx...Def starts with its size. Fill it with its default function, and then set fields:
//                  PhxWorldDef def;
//                  phx_default_world_def(&def, sizeof def);
//              Defaults are zero unless stated. A newer library gives defaults to the fields that you
//              lack, and an older one refuses a field that it lacks unless that is zero.
//
// Results      A call that fills a struct takes your `size` of it, writes no more than that, and zeroes
//              any fields that it does not know.
//
// Lists        A call that "lists" takes room for `capacity` elements, and sets `*count` to how many there
//              are. If they do not fit it writes none, and returns PHX_SHORT_BUFFER. With null and a
//              capacity of 0 it only counts.
//
// Threads      Any thread may make any call. Any number may read a world at once: all that only ask, list,
//              find, cast rays, hash or save. A call that changes it, or lends a column to write, takes it
//              alone. One that meets another which it cannot run beside, from a second thread or from a
//              callback, returns PHX_BUSY at once. Readers may call your job system at the same time. Different
//              worlds run at the same time. Calls on models and trees may all run at the same time.
//
// Floats       Results do not depend on a thread's rounding or flush-to-zero mode. A call leaves the mode as it
//              was, and runs your callbacks in the standard one.

#ifndef PHALANX_H
#define PHALANX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

//============================================================================================================
// Statuses and messages
//============================================================================================================

// What every call returns. Later versions may add errors.
typedef uint32_t PhxStatus;
#define PHX_OK 0
// A pointer is null or misaligned.
#define PHX_BAD_POINTER 1
// An id is null, was destroyed, or names nothing here.
#define PHX_STALE_ID 2
#define PHX_SHORT_BUFFER 3
// A value is refused, such as an unknown enum value or a struct's size.
#define PHX_BAD_ARGUMENT 4
// Nothing has that name, or no walkable point is near.
#define PHX_NOT_FOUND 5
// A model, tree or snapshot cannot be read or compiled.
#define PHX_BAD_DATA 6
// Another call on this world has not returned.
#define PHX_BUSY 7
// This library or CPU lacks what is asked for, such as a field of a newer header.
#define PHX_UNSUPPORTED 8
// A bug in the library. The world or model that it happened in can only be destroyed.
#define PHX_PANIC 9

// Why this thread's latest failed call failed, in UTF-8; empty before the first. The library owns
// the text, which lasts until another call fails on this thread.
const char *phx_last_message(void);

//============================================================================================================
// Ids
//
// All are passed by value, and all zero bits are null. The id of a variable, or of what is added to a
// model, stands for its name: in any model or kind it means the one of that name, or is stale.
//============================================================================================================

// Kinds of character, with their timers and scenes, at a fixed step.
typedef struct PhxWorld {
  uint64_t id;
} PhxWorld;

// A skeleton, with its clips and all else that is defined on it.
typedef struct PhxModel {
  uint64_t id;
} PhxModel;

// Behaviour trees as they were read. Each kind compiles them for itself.
typedef struct PhxTree {
  uint64_t id;
} PhxTree;

// A node of a kind's compiled tree.
typedef struct PhxTreeNode {
  uint64_t id;
} PhxTreeNode;

// A node of one of a world's scenes.
typedef struct PhxSceneNode {
  uint64_t id;
} PhxSceneNode;

// A timer of one world.
typedef struct PhxTimer {
  uint64_t id;
} PhxTimer;

// A character of one world. It stays valid across a save and a restore.
typedef struct PhxCharacter {
  // Its index in every column and buffer of its kind, for life.
  uint32_t row;
  uint32_t generation;
} PhxCharacter;

// Characters of one world that share a model and a tree.
typedef struct PhxKind {
  uint32_t id;
} PhxKind;

// A clip or a blend space. You may also write 1 for a model's or kind's first, 2 for its second, and so on.
typedef struct PhxClip {
  uint32_t id;
} PhxClip;

// A layer. Null stands for the base layer, which every model has.
typedef struct PhxLayer {
  uint32_t id;
} PhxLayer;

// A parameter of blend spaces.
typedef struct PhxParameter {
  uint32_t id;
} PhxParameter;

// The events of one name in any clips, such as footsteps.
typedef struct PhxEventId {
  uint32_t id;
} PhxEventId;

// An IK chain.
typedef struct PhxIk {
  uint32_t id;
} PhxIk;

// A joint and an offset from it.
typedef struct PhxSocket {
  uint32_t id;
} PhxSocket;

// Something rigid that moves with one joint, such as a helmet.
typedef struct PhxPart {
  uint32_t id;
} PhxPart;

// A sphere or capsule on a joint.
typedef struct PhxHitBox {
  uint32_t id;
} PhxHitBox;

// The joints that a level of detail animates. Null stands for all.
typedef struct PhxJointSet {
  uint32_t id;
} PhxJointSet;

// A variable of a blackboard. Calls on its column take that of `kind`, and calls on a character that of
// the character's kind.
typedef struct PhxVariable {
  PhxKind kind;
  uint32_t id;
} PhxVariable;

//============================================================================================================
// Plain data
//
// Right-handed, Y up, metres, seconds and radians. These layouts never change.
//============================================================================================================

// One of a character's two poses, or the scene that follows it.
typedef uint32_t PhxPose;
// What it plays now, on the whole skeleton. It is part of the simulation.
#define PHX_POSE_CURRENT 0
// What its palette shows, at its level of detail.
#define PHX_POSE_DRAWN 1

// 0 is false, and anything else is true.
typedef uint8_t PhxBool;

// A point or a direction.
typedef struct PhxVec3 {
  float x;
  float y;
  float z;
} PhxVec3;

// A rotation.
typedef struct PhxQuat {
  float x;
  float y;
  float z;
  float w;
} PhxQuat;

// Scales, then rotates, then translates.
typedef struct PhxTransform {
  PhxVec3 translation;
  PhxQuat rotation;
  PhxVec3 scale;
} PhxTransform;

// The top three rows of a 4x4 matrix for column vectors: `rows[i][3]` is the translation.
typedef struct PhxAffine {
  float rows[3][4];
} PhxAffine;

// An axis-aligned box. It is empty if `min` is the greater on any axis.
typedef struct PhxAabb {
  PhxVec3 min;
  PhxVec3 max;
} PhxAabb;

// `length` bytes of UTF-8, with no NUL after them: print it with `%.*s`.
typedef struct PhxText {
  const char *bytes;
  size_t length;
} PhxText;

//============================================================================================================
// The version, the allocator and the profiler
//============================================================================================================

#define PHX_VERSION_MAJOR 0

#define PHX_VERSION_MINOR 1

#define PHX_VERSION_PATCH 0

// That of this header.
#define PHX_VERSION (((PHX_VERSION_MAJOR * 1000000) + (PHX_VERSION_MINOR * 1000)) + PHX_VERSION_PATCH)

// Returns `size` bytes at a multiple of `alignment`, which is a power of two. If it returns null, the program ends.
typedef void *(*PhxAllocateFn)(void *user, size_t size, size_t alignment);

// Takes back what was allocated with this size and alignment.
typedef void (*PhxFreeFn)(void *user, void *memory, size_t size, size_t alignment);

// Marks where some work begins and ends on this thread: a stage, a cull or an interpolation, or a job of one. Zones nest, and `name`
// lasts as long as the library. It must not call the library.
typedef void (*PhxZoneFn)(void *user, const char *name, PhxBool begins);

// The `PHX_VERSION` of the library that is linked.
uint32_t phx_version(void);

// Has all the library's memory come from your functions, but for what the FBX reader needs while it reads. Any thread may call them, as long
// as the program runs. Make this the first call, or it is `PHX_BUSY`. A library that CMake has not built gives `PHX_UNSUPPORTED`.
PhxStatus phx_set_allocator(PhxAllocateFn allocate, PhxFreeFn free, void *user);

//============================================================================================================
// Values of variables, ports and events
//============================================================================================================

// A type, and what a column of it is an array of.
typedef uint32_t PhxType;
// No value.
#define PHX_TYPE_NONE 0
// Bytes that are exactly 0 or 1.
#define PHX_TYPE_BOOL 1
#define PHX_TYPE_I8 2
#define PHX_TYPE_I16 3
#define PHX_TYPE_I32 4
#define PHX_TYPE_I64 5
#define PHX_TYPE_U8 6
#define PHX_TYPE_U16 7
#define PHX_TYPE_U32 8
#define PHX_TYPE_U64 9
#define PHX_TYPE_F32 10
#define PHX_TYPE_F64 11
// 2 floats.
#define PHX_TYPE_VEC2 12
// `PhxVec3`.
#define PHX_TYPE_VEC3 13
// 4 floats.
#define PHX_TYPE_VEC4 14
// `PhxQuat`.
#define PHX_TYPE_QUAT 15
// `PhxCharacter`.
#define PHX_TYPE_CHARACTER 16
// At most 4,096 bytes. It has no columns, and no port of yours can have it.
#define PHX_TYPE_TEXT 17

// One value, in the field that `tag` calls for. Numbers convert when they are written. The library
// gives every integer as `PHX_TYPE_I64` and every real as `PHX_TYPE_F64`. This layout never changes.
typedef struct PhxValue {
  PhxType tag;
  // Of a vector or a rotation.
  float vector[4];
  PhxCharacter character;
  // Also 0 or 1 for a bool.
  int64_t integer;
  double real;
  PhxText text;
} PhxValue;

//============================================================================================================
// Loading models and trees
//============================================================================================================

// Whether each float of a key gets only the bits that the tolerances need, which is smaller and a little slower.
typedef uint32_t PhxPacking;
// If any tolerance is looser than its default.
#define PHX_PACKING_AUTO 0
#define PHX_PACKING_NEVER 1
#define PHX_PACKING_ALWAYS 2

// How far a baked clip may stray from its source. Looser tolerances give smaller clips, and 0 stands for the default.
typedef struct PhxBakeDef {
  size_t size;
  // Of a joint's place. The default is 0.1 mm for every 2 m of the model.
  float position_tolerance;
  // Of a joint's axes, as a part of their length. The default suits `position_tolerance`.
  float basis_tolerance;
  float morph_tolerance;
  PhxPacking packing;
  // Of one clip's keys while it is baked. The default is 1 GiB.
  size_t max_bytes;
} PhxBakeDef;
// Fills in the defaults of a `PhxBakeDef`.
PhxStatus phx_default_bake_def(PhxBakeDef *def, size_t size);

typedef struct PhxLoadDef {
  size_t size;
  // Multiplies every length: 0.01 turns centimetres into metres. By default 1.
  float scale;
  // A rotation of the whole model, as xyzw. By default none.
  float turn[4];
  // The most bytes of the files and all that is made from them, or 0 to go by their size.
  size_t max_bytes;
  // Null, or a folder below which the model may read buffers as it may below its own.
  const char *allowed_folder;
  // For its clips, or null.
  const PhxBakeDef *bake;
} PhxLoadDef;
// Fills in the defaults of a `PhxLoadDef`.
PhxStatus phx_default_load_def(PhxLoadDef *def, size_t size);

// Finds a file that another names, on the calling thread. It returns false if there is none. The bytes
// stay yours, and must last until the next call of this function or the end of the load.
typedef PhxBool (*PhxReadFn)(void *user, const char *path, const void **bytes, size_t *size);

// Loads glTF, GLB, VRM, FBX or BVH, with all its clips. Bounds will hold its meshes.
PhxStatus phx_model_load(const char *path, PhxModel *model);

// The same with options.
PhxStatus phx_model_load_with(const char *path, const PhxLoadDef *def, PhxModel *model);

// Loads a model from `size` bytes. `reader`, which may be null, is asked for the buffers that they name.
PhxStatus phx_model_from_bytes(const void *bytes, size_t size, PhxReadFn reader, void *user, PhxModel *model);

// The same with options.
PhxStatus phx_model_from_bytes_with(const void *bytes, size_t size, const PhxLoadDef *def, PhxReadFn reader, void *user, PhxModel *model);

// Loads a file of trees in BehaviorTree.CPP's XML, and those that it includes.
PhxStatus phx_tree_load(const char *path, PhxTree *tree);

// The same from `size` bytes. `name` stands for the file in messages, and includes are relative to it.
// `reader`, which may be null, is asked for those.
PhxStatus phx_tree_from_bytes(const char *name, const void *bytes, size_t size, PhxReadFn reader, void *user, PhxTree *tree);

// Kinds that were made with it are not affected.
PhxStatus phx_tree_destroy(PhxTree tree);

//============================================================================================================
// Skeletons
//
// A joint is always named by your own index: its place in `PhxSkeletonDef`, or its node in a file.
//============================================================================================================

// The joints behind the matrices of a palette.
typedef struct PhxSkinDef {
  size_t size;
  size_t joint_count;
  // `joint_count` joints, in the palette's order.
  const uint32_t *joints;
  // `joint_count` matrices, or null to bind it in the rest pose.
  const PhxAffine *inverse_binds;
} PhxSkinDef;
// Fills in the defaults of a `PhxSkinDef`.
PhxStatus phx_default_skin_def(PhxSkinDef *def, size_t size);

// Something rigid that moves with one joint, such as a helmet or a sword.
typedef struct PhxPartDef {
  size_t size;
  const char *name;
  uint32_t joint;
  // A box that holds it, in the joint's space.
  PhxAabb bounds;
} PhxPartDef;
// Fills in the defaults of a `PhxPartDef`.
PhxStatus phx_default_part_def(PhxPartDef *def, size_t size);

typedef struct PhxSkeletonDef {
  size_t size;
  size_t joint_count;
  // `joint_count` names.
  const char *const *names;
  // `joint_count` joints, earlier or later ones; -1 for a root.
  const int32_t *parents;
  // `joint_count` transforms, each relative to its parent.
  const PhxTransform *rest_pose;
  // `skin_count` skins. With none, there is one over all joints, bound in the rest pose.
  const PhxSkinDef *skins;
  size_t skin_count;
  // `part_count` rigid parts.
  const PhxPartDef *parts;
  size_t part_count;
  // Null, or for each joint how many morph weights it has. They are 0 at rest.
  const uint16_t *morph_weight_counts;
} PhxSkeletonDef;
// Fills in the defaults of a `PhxSkeletonDef`.
PhxStatus phx_default_skeleton_def(PhxSkeletonDef *def, size_t size);

typedef struct PhxModelInfo {
  size_t joint_count;
  size_t skin_count;
  // With the blend spaces.
  size_t clip_count;
  // With the base layer.
  size_t layer_count;
  size_t parameter_count;
  size_t event_count;
  size_t ik_count;
  size_t socket_count;
  size_t part_count;
  size_t hit_box_count;
  // Of all joints.
  size_t morph_weight_count;
  size_t mesh_count;
} PhxModelInfo;

typedef struct PhxJointInfo {
  // It lasts as long as the model.
  PhxText name;
  // -1 for a root.
  int32_t parent;
  // Its place in a palette of `PHX_MATRICES_JOINTS`, in which parents come first.
  uint32_t place;
  PhxTransform rest;
  // Where its morph weights lie among the model's.
  size_t first_morph_weight;
  size_t morph_weight_count;
} PhxJointInfo;

// One matrix of a skin's palette.
typedef struct PhxSkinJoint {
  uint32_t joint;
  PhxAffine inverse_bind;
} PhxSkinJoint;

typedef struct PhxPartInfo {
  // It lasts as long as the model.
  PhxText name;
  PhxPart part;
  uint32_t joint;
} PhxPartInfo;

// Makes a model, with no clips yet, from your own arrays.
PhxStatus phx_model_create(const PhxSkeletonDef *def, PhxModel *model);

// Kinds that were made with it are not affected.
PhxStatus phx_model_destroy(PhxModel model);

// Counts what a model holds.
PhxStatus phx_model_info(PhxModel model, PhxModelInfo *info, size_t size);

// A joint's name, parent and rest pose.
PhxStatus phx_model_joint_info(PhxModel model, uint32_t joint, PhxJointInfo *info, size_t size);

// The first joint with this name.
PhxStatus phx_model_find_joint(PhxModel model, const char *name, uint32_t *joint);

// Lists a skin's joints, in the order of its palette.
PhxStatus phx_model_skin_joints(PhxModel model, uint32_t skin, PhxSkinJoint *joints, size_t size, size_t capacity, size_t *count);

// Lists the rigid parts, in the order of their matrices. A file has one for each mesh without a skin.
PhxStatus phx_model_parts(PhxModel model, PhxPartInfo *parts, size_t size, size_t capacity, size_t *count);

// The first rigid part with this name.
PhxStatus phx_model_find_part(PhxModel model, const char *name, PhxPart *part);

//============================================================================================================
// Clips and blend spaces
//============================================================================================================

typedef uint32_t PhxProperty;
// 3 floats a value.
#define PHX_PROPERTY_TRANSLATION 0
// 4 floats a value, as xyzw.
#define PHX_PROPERTY_ROTATION 1
// 3 floats a value.
#define PHX_PROPERTY_SCALE 2
// A float for each of the joint's morph weights.
#define PHX_PROPERTY_MORPH_WEIGHTS 3

typedef uint32_t PhxInterpolation;
#define PHX_INTERPOLATION_LINEAR 0
#define PHX_INTERPOLATION_STEP 1
// Three values a key, as in glTF: its in-tangent, itself and its out-tangent.
#define PHX_INTERPOLATION_CUBIC_SPLINE 2

// The keys of one property of one joint, relative to its parent.
typedef struct PhxTrackDef {
  size_t size;
  uint32_t joint;
  PhxProperty property;
  PhxInterpolation interpolation;
  size_t key_count;
  // `key_count` times that never decrease.
  const float *times;
  // The values of `key_count` keys.
  const float *values;
} PhxTrackDef;
// Fills in the defaults of a `PhxTrackDef`.
PhxStatus phx_default_track_def(PhxTrackDef *def, size_t size);

typedef struct PhxClipDef {
  size_t size;
  const char *name;
  // `track_count` tracks.
  const PhxTrackDef *tracks;
  size_t track_count;
} PhxClipDef;
// Fills in the defaults of a `PhxClipDef`.
PhxStatus phx_default_clip_def(PhxClipDef *def, size_t size);

// Which of a joint's motion moves the character instead. By default, `ground` and `turn`.
typedef struct PhxRootMotionDef {
  size_t size;
  // Of the new clip.
  const char *name;
  PhxClip source;
  // The hips, or a root above them.
  uint32_t joint;
  PhxBool ground;
  PhxBool height;
  PhxBool turn;
} PhxRootMotionDef;
// Fills in the defaults of a `PhxRootMotionDef`.
PhxStatus phx_default_root_motion_def(PhxRootMotionDef *def, size_t size);

typedef struct PhxBlendSpaceDef {
  size_t size;
  const char *name;
  const char *parameter_x;
  // Null for clips along a line.
  const char *parameter_y;
  size_t clip_count;
  // `clip_count` clips.
  const PhxClip *clips;
  // `clip_count` values of x, or pairs of x and y.
  const float *points;
} PhxBlendSpaceDef;
// Fills in the defaults of a `PhxBlendSpaceDef`.
PhxStatus phx_default_blend_space_def(PhxBlendSpaceDef *def, size_t size);

typedef struct PhxClipInfo {
  // It lasts as long as the model.
  PhxText name;
  float start;
  float end;
  // The id that stands for its name, which is the one in events.
  PhxClip clip;
  // From 1 up, in the model's order.
  uint32_t number;
  // The memory that it takes.
  size_t bytes;
} PhxClipInfo;

// Chooses how the clips are baked that are made for the model from now on.
PhxStatus phx_model_set_bake(PhxModel model, const PhxBakeDef *def);

// Bakes a clip from your own arrays.
PhxStatus phx_model_add_clip(PhxModel model, const PhxClipDef *def, PhxClip *clip);

// Adds, under a name, a clip of a model of the same rig, such as from a file of animations. Joints are
// paired by name.
PhxStatus phx_model_copy_clip(PhxModel model, const char *name, PhxModel from, PhxClip source, PhxClip *clip);

// The same for a model of another rig, such as a capture. The parts of a humanoid are found by the
// usual names.
PhxStatus phx_model_retarget_clip(PhxModel model, const char *name, PhxModel from, PhxClip source, PhxClip *clip);

// The same with `pair_count` pairs of joints: each has one of `from`, and then one of `model`.
PhxStatus phx_model_retarget_clip_with(PhxModel model, const char *name, PhxModel from, PhxClip source, const uint32_t *pairs, size_t pair_count, PhxClip *clip);

// Adds the part of a clip between two times.
PhxStatus phx_model_add_trimmed_clip(PhxModel model, const char *name, PhxClip source, float start, float end, PhxClip *clip);

// Adds a clip for additive layers: the difference of `source` from `reference` at a time.
PhxStatus phx_model_add_additive_clip(PhxModel model, const char *name, PhxClip source, PhxClip reference, float time, PhxClip *clip);

// Adds a clip that plays on the spot, and whose travel moves the character's root.
PhxStatus phx_model_add_root_motion_clip(PhxModel model, const PhxRootMotionDef *def, PhxClip *clip);

// A blend space is played like a clip whose time is a phase from 0 to 1.
PhxStatus phx_model_add_blend_space(PhxModel model, const PhxBlendSpaceDef *def, PhxClip *clip);

// Marks a time in a clip. Crossing it makes a `PhxClipEvent`.
PhxStatus phx_model_add_event(PhxModel model, PhxClip clip, float time, const char *name, PhxEventId *event);

// Chooses a clip that the base layer loops once it has faded out, in place of the rest pose.
PhxStatus phx_model_set_idle(PhxModel model, PhxClip clip);

// The clip or blend space with this name. It is refused if several have it.
PhxStatus phx_model_find_clip(PhxModel model, const char *name, PhxClip *clip);

// The parameter of blend spaces with this name.
PhxStatus phx_model_find_parameter(PhxModel model, const char *name, PhxParameter *parameter);

// A file's clips answer to the ids from 1 up, in its order. A blend space is refused.
PhxStatus phx_model_clip_info(PhxModel model, PhxClip clip, PhxClipInfo *info, size_t size);

//============================================================================================================
// Layers, IK chains, sockets and hit boxes
//============================================================================================================

typedef struct PhxLayerDef {
  size_t size;
  const char *name;
  // Whether it adds its difference from the rest pose to the pose below, or else replaces that.
  PhxBool additive;
  // A weight for each of the model's joints, or null for 1 everywhere.
  const float *weights;
  size_t weight_count;
  // Whether it replaces orientations in model space, so that an aim stays true over a walk. It is then not `additive`.
  PhxBool model_space;
} PhxLayerDef;
// Fills in the defaults of a `PhxLayerDef`.
PhxStatus phx_default_layer_def(PhxLayerDef *def, size_t size);

typedef uint32_t PhxSolver;
// Takes the last of three joints to the target. It turns with the limb, as a hand does.
#define PHX_SOLVER_TWO_BONE 0
// The same, but the last joint keeps its animated orientation.
#define PHX_SOLVER_LEG 1
// Points the last joint at the target.
#define PHX_SOLVER_LOOK_AT 2

typedef struct PhxIkDef {
  size_t size;
  const char *name;
  PhxSolver solver;
  // The way that a limb's middle joint bends, or that a look's last joint faces. By default +Z.
  PhxVec3 direction;
  size_t joint_count;
  // `joint_count` joints, ancestors first.
  const uint32_t *joints;
  // For a look, the most that each of the `joint_count` joints may turn.
  const float *limits;
} PhxIkDef;
// Fills in the defaults of a `PhxIkDef`.
PhxStatus phx_default_ik_def(PhxIkDef *def, size_t size);

// All within `radius` of a segment in a joint's space. With equal ends it is a sphere.
typedef struct PhxHitBoxDef {
  size_t size;
  uint32_t joint;
  PhxVec3 from;
  PhxVec3 to;
  float radius;
} PhxHitBoxDef;
// Fills in the defaults of a `PhxHitBoxDef`.
PhxStatus phx_default_hit_box_def(PhxHitBoxDef *def, size_t size);

// Adds a layer above all the others.
PhxStatus phx_model_add_layer(PhxModel model, const PhxLayerDef *def, PhxLayer *layer);

// Chains are solved in the order in which they were added.
PhxStatus phx_model_add_ik(PhxModel model, const PhxIkDef *def, PhxIk *chain);

// `offset` is in the joint's space.
PhxStatus phx_model_add_socket(PhxModel model, const char *name, uint32_t joint, const PhxAffine *offset, PhxSocket *socket);

// Gives every character a solid that rays can hit.
PhxStatus phx_model_add_hit_box(PhxModel model, const PhxHitBoxDef *def, PhxHitBox *hit_box);

// Names the joints whose weight is above 0, and their ancestors. There is a weight for each joint.
PhxStatus phx_model_add_joint_set(PhxModel model, const float *weights, size_t weight_count, PhxJointSet *set);

// Widens all bounds by a distance in model space, such as how far the mesh reaches from the bones.
PhxStatus phx_model_set_bounds_margin(PhxModel model, float margin);

//============================================================================================================
// Finding things by name
//
// An id that is found in a model serves every kind that has something of that name.
//============================================================================================================

// A sort of thing that has names.
typedef uint32_t PhxNamed;
// With the blend spaces.
#define PHX_NAMED_CLIPS 0
#define PHX_NAMED_LAYERS 1
#define PHX_NAMED_PARAMETERS 2
#define PHX_NAMED_EVENTS 3
#define PHX_NAMED_IK 4
#define PHX_NAMED_PARTS 5
#define PHX_NAMED_SOCKETS 6

// A new model with all that a kind has now, such as one from a character file, but with no meshes. Destroy it when you are done.
PhxStatus phx_kind_model(PhxWorld world, PhxKind kind, PhxModel *model);

// Lists the bytes of all names of one sort, in the model's order. Each ends with a NUL.
PhxStatus phx_model_names(PhxModel model, PhxNamed sort, char *text, size_t capacity, size_t *count);

// The layer with this name.
PhxStatus phx_model_find_layer(PhxModel model, const char *name, PhxLayer *layer);

// The event with this name.
PhxStatus phx_model_find_event(PhxModel model, const char *name, PhxEventId *event);

// The IK chain with this name.
PhxStatus phx_model_find_ik(PhxModel model, const char *name, PhxIk *chain);

// The socket with this name.
PhxStatus phx_model_find_socket(PhxModel model, const char *name, PhxSocket *socket);

//============================================================================================================
// One pose, in your buffers
//
// Each stage of posing alone, so that your own work can come between. A pose has an element for each joint, by your own indices, and
// `count` is at least the number of joints.
//============================================================================================================

// Writes each joint's transform relative to its parent, at a time of a clip, which is clamped to it. A null clip gives the rest pose. A
// blend space is no clip: sample its clips, and blend those.
PhxStatus phx_model_sample(PhxModel model, PhxClip clip, float time, PhxTransform *pose, size_t count);

// Writes the model's `morph_weight_count` weights at a time of a clip.
PhxStatus phx_model_sample_morph_weights(PhxModel model, PhxClip clip, float time, float *weights, size_t capacity);

// Moves `count` transforms towards as many others: not at all with a weight of 0, and all the way with 1.
PhxStatus phx_pose_blend(PhxTransform *pose, const PhxTransform *other, float weight, size_t count);

// Turns each joint's transform into its matrix in model space.
PhxStatus phx_model_local_to_model(PhxModel model, const PhxTransform *pose, PhxAffine *matrices, size_t count);

// Writes `matrix * inverse bind` for each joint of a skin. `capacity` is at least the number of those.
PhxStatus phx_model_palette(PhxModel model, uint32_t skin, const PhxAffine *matrices, size_t count, PhxAffine *palette, size_t capacity);

// Writes the world transform of each joint in a character's current pose, at any level of detail.
PhxStatus phx_character_joints(PhxWorld world, PhxCharacter character, PhxAffine *matrices, size_t count);

//============================================================================================================
// Meshes and skinning
//
// A model that was loaded from a file has its meshes. Their arrays last as long as the model, and one that a mesh lacks is null.
//============================================================================================================

// What moves a mesh, and where its vertices go.
typedef struct PhxSkinningDef {
  size_t size;
  // `palette_count` matrices. A rigid mesh follows the first.
  const PhxAffine *palette;
  size_t palette_count;
  // One for each morph target, or none.
  const float *morph_weights;
  size_t morph_weight_count;
  // The vertices that each output has room for.
  size_t capacity;
  PhxVec3 *positions;
  // These two may be null, and are left alone if the mesh has none.
  PhxVec3 *normals;
  float *tangents;
} PhxSkinningDef;
// Fills in the defaults of a `PhxSkinningDef`.
PhxStatus phx_default_skinning_def(PhxSkinningDef *def, size_t size);

// One part of the mesh on one node, in the bind pose.
typedef struct PhxMeshInfo {
  // It is 0 for a mesh that is compressed with Draco.
  size_t vertex_count;
  const PhxVec3 *positions;
  const PhxVec3 *normals;
  // 4 floats a vertex, of which the last is the handedness.
  const float *tangents;
  // 2 floats a vertex, of the first set.
  const float *texture_coordinates;
  // How many of `joints` and `weights` each vertex has, the heaviest first.
  size_t influences;
  // Places in its skin's palette.
  const uint32_t *joints;
  const float *weights;
  size_t triangle_count;
  // 3 vertices a triangle.
  const uint32_t *triangles;
  size_t morph_target_count;
  // Its material's name.
  PhxText material;
  // Among the file's materials, or -1.
  int32_t material_index;
  // Its node, which has its morph weights.
  uint32_t joint;
  // The skin that moves it, or -1.
  int32_t skin;
  // Or else the rigid part that it belongs to, or -1.
  int32_t part;
} PhxMeshInfo;

// What a morph target adds to each vertex.
typedef struct PhxMorphTargetInfo {
  const PhxVec3 *positions;
  const PhxVec3 *normals;
  const PhxVec3 *tangents;
} PhxMorphTargetInfo;

// One of the model's `mesh_count` meshes.
PhxStatus phx_model_mesh_info(PhxModel model, size_t mesh, PhxMeshInfo *info, size_t size);

// One of a mesh's morph targets.
PhxStatus phx_model_morph_target_info(PhxModel model, size_t mesh, size_t target, PhxMorphTargetInfo *info, size_t size);

// Morphs and skins a mesh, on the calling thread.
PhxStatus phx_model_skin_mesh(PhxModel model, size_t mesh, const PhxSkinningDef *def);

//============================================================================================================
// Worlds and stepping
//============================================================================================================

// The most that may exist at once.
#define PHX_MAX_WORLDS 4096

// The instruction set. Results have the same bits on all.
typedef uint32_t PhxBackend;
#define PHX_BACKEND_AUTO 0
#define PHX_BACKEND_PORTABLE 1
#define PHX_BACKEND_AVX2 2
#define PHX_BACKEND_AVX512 3

typedef void (*PhxJobFn)(void *context, uint32_t index);

// A parallel for: calls `job(context, i)` once for each `i` below `count`, on any threads and in any
// order, and returns on the calling thread when all have returned. `count` is at most `thread_count`.
// Jobs never wait for one another.
typedef void (*PhxRunJobsFn)(void *user, uint32_t count, PhxJobFn job, void *context);

typedef struct PhxWorldDef {
  size_t size;
  // By default 60.
  uint32_t steps_per_second;
  // The most that `phx_world_steps_due` gives. By default 8.
  uint32_t max_steps_per_frame;
  // How many steps back a ray can look, up to 1,024.
  uint32_t history;
  PhxBackend backend;
  // Your job system. With none, all work is done on the calling thread.
  PhxRunJobsFn run_jobs;
  // For `run_jobs` and `zone`. It must last as long as the world.
  void *user;
  // How many jobs are worth running at once, from 1 to 1,024.
  uint32_t thread_count;
  // Without `run_jobs`, whether to use the library's own threads: one for each core, shared by all
  // worlds. They never end, so the library must then stay loaded.
  PhxBool own_threads;
  // Your profiler, or null.
  PhxZoneFn zone;
} PhxWorldDef;
// Fills in the defaults of a `PhxWorldDef`.
PhxStatus phx_default_world_def(PhxWorldDef *def, size_t size);

typedef struct PhxWorldInfo {
  // How many steps have begun.
  uint64_t step_count;
  // The memory that it holds, without skeletons and clips.
  size_t memory_bytes;
  // With the places of those that were removed.
  uint32_t kind_count;
  // How far real time has come towards the next step, from 0 to below 1.
  float step_fraction;
  // Whether the inspector's page has held back the latest step. Hold back your own game too.
  PhxBool paused;
  // The most steps that a ray can go back at present.
  size_t history_len;
} PhxWorldInfo;

// The parts of a step, in order, but for the last two.
typedef uint32_t PhxStage;
// Begins the step, and forgets the events of the one before.
#define PHX_STAGE_TIMERS 0
#define PHX_STAGE_PERCEPTION 1
#define PHX_STAGE_TREES 2
// Moves clips and roots. Your physics fits best after it, or after movement.
#define PHX_STAGE_PLAYBACK 3
#define PHX_STAGE_RIDERS 4
// It only draws.
#define PHX_STAGE_POSES 5
#define PHX_STAGE_SOCKETS 6
// It only draws.
#define PHX_STAGE_DRAWN_SOCKETS 7
// It comes between playback and riders. Only kinds with movement need it.
#define PHX_STAGE_MOVEMENT 8
// State machines take their transitions. It comes after `PHX_STAGE_TREES`.
#define PHX_STAGE_STATES 9

// Makes a world with no kinds yet.
PhxStatus phx_world_create(const PhxWorldDef *def, PhxWorld *world);

// Frees it with all that is in it. No node is told.
PhxStatus phx_world_destroy(PhxWorld world);

// A world's counts and clock.
PhxStatus phx_world_info(PhxWorld world, PhxWorldInfo *info, size_t size);

// Runs every stage, with the palettes in the kinds' own buffers.
PhxStatus phx_world_step(PhxWorld world);

// A step without the stages that only draw. Follow it with `phx_world_draw`, or on a server with nothing.
PhxStatus phx_world_simulate(PhxWorld world);

// Runs one stage, so that your own work can come between two.
PhxStatus phx_world_run_stage(PhxWorld world, PhxStage stage);

// Adds a frame's real time, and says how many steps to simulate for it.
PhxStatus phx_world_steps_due(PhxWorld world, double seconds, uint32_t *steps);

// Until the next step, draws everyone at the time between the latest two that `phx_world_steps_due`
// has come to. Call it in every frame, before culling and drawing. It changes nothing of the simulation.
PhxStatus phx_world_interpolate(PhxWorld world);

// The name of the jobs that `run_jobs` has been given this `context` for, such as "trees". It lasts as long as the library. With null it is empty.
const char *phx_job_name(const void *context);

//============================================================================================================
// Your own tree nodes
//
// A node is called once for each block of 64 rows in which any agent reaches it. Blocks run on any
// thread and in any order, several at once, so a callback writes only its own agents' data. It must
// return on the thread that called it, and must not throw or jump out.
//============================================================================================================

// The rows of a block, and the length of each of its arrays.
#define PHX_BLOCK 64

// The most ports of one node.
#define PHX_MAX_PORTS 16

typedef uint32_t PhxDirection;
// Reads the attribute's constant or `{variable}`, or else the variable of the port's name.
#define PHX_DIRECTION_INPUT 0
// Reads and writes a variable, which is created if need be.
#define PHX_DIRECTION_OUTPUT 1
// Reads and writes a value of each agent's that belongs to this node. Snapshots hold it.
#define PHX_DIRECTION_STATE 2

typedef struct PhxPortDef {
  size_t size;
  const char *name;
  // By default `PHX_TYPE_F32`.
  PhxType element;
  PhxDirection direction;
  // An input's value where it has no other; with none, the tree must bind it. A state's first value.
  PhxValue initial;
} PhxPortDef;
// Fills in the defaults of a `PhxPortDef`.
PhxStatus phx_default_port_def(PhxPortDef *def, size_t size);

// Why a node is called.
typedef uint32_t PhxHook;
#define PHX_HOOK_TICK 0
// Before the first tick of a run.
#define PHX_HOOK_START 1
// A running node has lost its place. `PHX_HOOK_END` follows.
#define PHX_HOOK_HALT 2
// A run is over, however it ended.
#define PHX_HOOK_END 3
#define PHX_HOOK_SPAWN 4
#define PHX_HOOK_DESPAWN 5
#define PHX_HOOK_PAUSE 6
#define PHX_HOOK_RESUME 7
#define PHX_HOOK_RESET 8
// From `phx_character_post`, or from a timer that the character owns.
#define PHX_HOOK_SIGNAL 9

// The agents that a node is called for. Agent `i` is bit `i` of a mask, element `i` of each array, and
// row `first_row + i` of its kind. The library owns all of it, until the callback returns.
typedef struct PhxBlock {
  // Of this struct in the library, which later versions may add fields to.
  size_t size;
  // Never 0. Write nothing of the other agents.
  uint64_t mask;
  uint32_t first_row;
  PhxHook hook;
  // The node's `PhxNodeDef.user`.
  void *user;
  // For each port, `PHX_BLOCK` values of its type; those outside the mask mean nothing.
  void *const *ports;
  // For each output or state, the agents whose values are stored afterwards. It starts as `mask`.
  uint64_t *written;
  // `PHX_BLOCK` roots, to read or write; those outside the mask mean nothing.
  PhxAffine *roots;
  // Give it to the calls under "Steering", on this thread, to steer the agents of the mask.
  PhxWorld world;
  // In a tick, set the agents that succeed and those that go on. The others fail.
  uint64_t success;
  uint64_t running;
  uint64_t signal_data;
  uint32_t signal_id;
  // In the tick of a decorator or a composite, how many children it has.
  size_t child_count;
  // In a tick, set those who are skipped.
  uint64_t skipped;
} PhxBlock;

typedef void (*PhxNodeFn)(PhxBlock *block);

// What a world must prepare for a node.
typedef uint32_t PhxUses;
// It calls `phx_world_within` or `phx_world_nearest`.
#define PHX_USES_QUERIES 1
// It calls `phx_character_socket`, `phx_world_cast_ray` or `phx_world_cast_rays`.
#define PHX_USES_POSES 2

// How many children a node has. One with any runs them by `phx_block_tick_child`.
typedef uint32_t PhxChildren;
#define PHX_CHILDREN_NONE 0
// A decorator.
#define PHX_CHILDREN_ONE 1
// A composite, with one or more.
#define PHX_CHILDREN_SOME 2

// A node for trees to name. It replaces an animation node of the same name.
typedef struct PhxNodeDef {
  size_t size;
  const char *name;
  PhxNodeFn callback;
  // It must last as long as the world.
  void *user;
  // `port_count` ports.
  const PhxPortDef *ports;
  size_t port_count;
  // `event_count` names, for `phx_block_emit`.
  const char *const *events;
  size_t event_count;
  // The hooks to be called for besides ticks, such as `1 << PHX_HOOK_HALT`.
  uint32_t hooks;
  // Whether it is a condition, which answers at once and which conditional aborts may ask.
  PhxBool condition;
  // Any of the `PHX_USES` flags.
  PhxUses uses;
  PhxChildren children;
} PhxNodeDef;
// Fills in the defaults of a `PhxNodeDef`.
PhxStatus phx_default_node_def(PhxNodeDef *def, size_t size);

//============================================================================================================
// Inside a node's callback
//
// These calls take the block of the callback that is running on this thread. Each array has
// `PHX_BLOCK` elements, and only those of the mask are written.
//============================================================================================================

// Who gave which answer. This layout never changes.
typedef struct PhxAnswers {
  uint64_t success;
  uint64_t failure;
  uint64_t running;
  uint64_t skipped;
} PhxAnswers;

// Each agent's id.
PhxStatus phx_block_characters(const PhxBlock *block, PhxCharacter *characters);

// In a tick, the time since each agent last thought.
PhxStatus phx_block_dt(const PhxBlock *block, float *seconds);

// The next number of each agent's own stream, from 0 to below 1. Snapshots hold the streams.
PhxStatus phx_block_random(const PhxBlock *block, float *numbers);

// Each agent's team.
PhxStatus phx_block_teams(const PhxBlock *block, uint16_t *teams);

// Makes a `PhxTreeEvent` for each agent of the mask that is in `agents`. `event` is an index into the
// node's `events`, and `value` may be null. It is how a node acts on others.
PhxStatus phx_block_emit(const PhxBlock *block, uint64_t agents, uint32_t event, const PhxValue *value);

// In the tick of a decorator or a composite, ticks a child for those of the mask who are in `agents`. Children count from 0. Ports and roots are
// stored before it and loaded again after it. For an agent whose run the node ends, children that still run are halted.
PhxStatus phx_block_tick_child(const PhxBlock *block, size_t child, uint64_t agents, PhxAnswers *answers);

// Halts a child for those of `agents` that it is running for.
PhxStatus phx_block_halt_child(const PhxBlock *block, size_t child, uint64_t agents);

// Those of the mask for whom a child is running.
PhxStatus phx_block_child_running(const PhxBlock *block, size_t child, uint64_t *agents);

//============================================================================================================
// Kinds of character
//============================================================================================================

typedef uint32_t PhxScope;
#define PHX_SCOPE_AGENT 0
#define PHX_SCOPE_TEAM 1
#define PHX_SCOPE_GLOBAL 2

typedef struct PhxVariableDef {
  size_t size;
  const char *name;
  // By default `PHX_TYPE_F32`.
  PhxType element;
  PhxScope scope;
  // With none, zero.
  PhxValue initial;
} PhxVariableDef;
// Fills in the defaults of a `PhxVariableDef`.
PhxStatus phx_default_variable_def(PhxVariableDef *def, size_t size);

// What a character's palette holds.
typedef uint32_t PhxMatrices;
// `joint * inverse bind` for each joint of one skin.
#define PHX_MATRICES_SKIN 0
// The same for one skin after another.
#define PHX_MATRICES_ALL_SKINS 1
// Every joint's own matrix, at its `PhxJointInfo.place`.
#define PHX_MATRICES_JOINTS 2
// Nothing, as on a server.
#define PHX_MATRICES_NONE 3
// One skin after another, and then a matrix for each rigid part.
#define PHX_MATRICES_SKINS_AND_PARTS 4

typedef uint32_t PhxLayout;
// 12 floats, as in `PhxAffine`.
#define PHX_LAYOUT_ROW_MAJOR_3X4 0
// Four columns of 3 floats.
#define PHX_LAYOUT_COLUMN_MAJOR_3X4 1
// Four columns of 4 floats.
#define PHX_LAYOUT_COLUMN_MAJOR_4X4 2
// 8 floats: a `PhxQuat`, a translation and one scale. A rig or a clip that scales unevenly is refused.
#define PHX_LAYOUT_SIMILARITY 3

typedef struct PhxKindDef {
  size_t size;
  // Snapshots know the kind by it.
  const char *name;
  // The kind takes it as it is now.
  PhxModel model;
  // It may be null. It can use your nodes and the animation and movement nodes.
  PhxTree tree;
  // `node_count` nodes.
  const PhxNodeDef *nodes;
  size_t node_count;
  // `variable_count` variables. The tree adds those that it needs besides.
  const PhxVariableDef *variables;
  size_t variable_count;
  // Of the characters' random numbers.
  uint64_t seed;
  PhxMatrices matrices;
  // For `PHX_MATRICES_SKIN`.
  uint32_t skin;
  PhxLayout layout;
  // Whether palettes leave out the character's root.
  PhxBool model_space;
  // Whether hidden characters take no room among the palettes. Otherwise those are by row.
  PhxBool packed;
  // Whether they are nobody's enemies, as mounts and bystanders are.
  PhxBool unnoticed;
  // If it is not 0, the nearest noticeable character of a hostile team within it is written to the variables
  // `sees_enemy`, `enemy`, `enemy_distance` and `enemy_position`.
  float sight_range;
  // From edge to edge, about the root's +Z. By default all around.
  float field_of_view;
  float eye_height;
  // The steps from one look to the next. By default 1.
  uint32_t sight_interval;
} PhxKindDef;
// Fills in the defaults of a `PhxKindDef`.
PhxStatus phx_default_kind_def(PhxKindDef *def, size_t size);

typedef struct PhxKindInfo {
  // The length of each column: rows in use and free ones. It grows as characters are spawned.
  size_t row_count;
  size_t alive_count;
  // The floats of one character's palette.
  size_t palette_stride;
  // The floats that a buffer for all their palettes needs now.
  size_t palette_len;
} PhxKindInfo;

// Adds one of up to 256 kinds, and compiles its tree. The message of a failure has all the tree's errors.
PhxStatus phx_world_add_kind(PhxWorld world, const PhxKindDef *def, PhxKind *kind);

// Despawns its characters, and frees all that it holds. The other kinds keep their ids, and it keeps
// its place among the buffers of `phx_world_draw`, where its own may be empty.
PhxStatus phx_world_remove_kind(PhxWorld world, PhxKind kind);

// As `phx_model_copy_clip`, for a kind that may be running. A tree that is reloaded can name the clip.
PhxStatus phx_kind_copy_clip(PhxWorld world, PhxKind kind, const char *name, PhxModel from, PhxClip source, PhxClip *clip);

// Puts a clip of a model of the same rig in the place of one of a kind's. Those who play it keep their
// time, and its events their phase.
PhxStatus phx_kind_replace_clip(PhxWorld world, PhxKind kind, PhxClip clip, PhxModel from, PhxClip source);

// As `phx_model_add_event`, for a kind that may be running.
PhxStatus phx_kind_add_event(PhxWorld world, PhxKind kind, PhxClip clip, float time, const char *name, PhxEventId *event);

// The sizes of a kind's columns and palettes, as they are now.
PhxStatus phx_kind_info(PhxWorld world, PhxKind kind, PhxKindInfo *info, size_t size);

// Lists each row's character, which is null in a free row.
PhxStatus phx_kind_characters(PhxWorld world, PhxKind kind, PhxCharacter *characters, size_t capacity, size_t *count);

// Lends the column of root transforms, one for each row, to read or write.
PhxStatus phx_kind_roots(PhxWorld world, PhxKind kind, PhxAffine **roots, size_t *count);

//============================================================================================================
// Character files, scenarios and state machines
//============================================================================================================

typedef struct PhxFileDef {
  size_t size;
  // A character file, a scenario or a baked file.
  const char *path;
  // If it is not null, it is asked for that file and for all that it names, and the disk is not read.
  PhxReadFn reader;
  void *user;
  // Null, or a folder below which files may lie as they may below the first's.
  const char *allowed_folder;
  // `node_count` nodes, which all its trees can use.
  const PhxNodeDef *nodes;
  size_t node_count;
  // By default `PHX_MATRICES_SKINS_AND_PARTS`. It and the next four are as in `PhxKindDef`.
  PhxMatrices matrices;
  uint32_t skin;
  PhxLayout layout;
  PhxBool model_space;
  PhxBool packed;
  // Whether a scenario spawns nobody, as before you load a saved game.
  PhxBool no_spawn;
} PhxFileDef;
// Fills in the defaults of a `PhxFileDef`.
PhxStatus phx_default_file_def(PhxFileDef *def, size_t size);

// A character has entered a state, or left it.
typedef struct PhxStateEvent {
  PhxCharacter character;
  // It lasts until the world's next step, or until its kind is reloaded.
  PhxText state;
  PhxLayer layer;
  // It is false for a state that was left, which comes first.
  PhxBool entered;
} PhxStateEvent;

// Adds the kind of a character file, or a scenario's kinds and level, and gives the first kind. A kind that the world has already is
// replaced under its characters. A scenario whose kinds are all new also spawns. The message of a failure has all the errors, and
// the world is then as it was.
PhxStatus phx_world_add_file(PhxWorld world, const PhxFileDef *def, PhxKind *kind);

// Takes up the changes to all that `phx_world_add_file` has read from the disk, and says whether there were any. Call it a few times a
// second. A file with errors fails once, and its kinds go on as they were. With a reader of your own, add the file again instead.
// A kind is then what its file says, without any clips or events that you have added to it.
PhxStatus phx_world_reload_files(PhxWorld world, PhxBool *changed);

// The kind with this name.
PhxStatus phx_world_find_kind(PhxWorld world, const char *name, PhxKind *kind);

// The number of a team of the scenario that was added last.
PhxStatus phx_world_find_team(PhxWorld world, const char *name, uint16_t *team);

// The state that the machine of a character's layer is in, such as of `base`. It is empty before the character's first step, and lasts
// until its kind is reloaded.
PhxStatus phx_character_state(PhxWorld world, PhxCharacter character, const char *layer, PhxText *state);

// Lists those of the latest step, by kind and then by row.
PhxStatus phx_world_state_events(PhxWorld world, PhxStateEvent *events, size_t size, size_t capacity, size_t *count);

// Lists those whom trees despawned in the latest step.
PhxStatus phx_world_despawned(PhxWorld world, PhxCharacter *characters, size_t capacity, size_t *count);

//============================================================================================================
// Steering
//
// These calls also work inside a node's callback, given `PhxBlock.world`. Fades are in seconds, and
// one of 0 is a cut.
//============================================================================================================

typedef uint32_t PhxWrap;
#define PHX_WRAP_LOOP 0
#define PHX_WRAP_CLAMP 1
#define PHX_WRAP_PING_PONG 2

typedef struct PhxPlayDef {
  size_t size;
  PhxClip clip;
  PhxLayer layer;
  PhxWrap wrap;
  // Where it starts.
  float time;
  // By default 1. It may be negative.
  float speed;
  float fade;
} PhxPlayDef;
// Fills in the defaults of a `PhxPlayDef`.
PhxStatus phx_default_play_def(PhxPlayDef *def, size_t size);

// Where an IK chain reaches or looks, in world space.
typedef struct PhxGoalDef {
  size_t size;
  PhxVec3 target;
  // From 0 to 1, which is the default.
  float weight;
  float fade;
  // With `has_pole`, a point that the knee or elbow bends towards.
  PhxVec3 pole;
  PhxBool has_pole;
} PhxGoalDef;
// Fills in the defaults of a `PhxGoalDef`.
PhxStatus phx_default_goal_def(PhxGoalDef *def, size_t size);

// A layer, and the newest clip that it plays.
typedef struct PhxLayerInfo {
  // Null if it plays none, or is fading out.
  PhxClip clip;
  float time;
  float speed;
  float weight;
  float fade_left;
  // Whether there is no clip, or it is clamped and at its end.
  PhxBool finished;
} PhxLayerInfo;

// Fades a clip in, and the layer's others out. With a fade and no time, a loop or ping-pong that is the
// layer's newest clip goes on at the new speed, so you may ask for it in every frame.
PhxStatus phx_character_play(PhxWorld world, PhxCharacter character, const PhxPlayDef *def);

// Fades out all that a layer plays. The base layer goes to the model's idle, or else to the rest pose.
PhxStatus phx_character_fade_out(PhxWorld world, PhxCharacter character, PhxLayer layer, float fade);

// Takes a layer's newest clip to a time, with no events and no root motion.
PhxStatus phx_character_seek(PhxWorld world, PhxCharacter character, PhxLayer layer, float time);

// Sets the rate of a layer's newest clip.
PhxStatus phx_character_set_speed(PhxWorld world, PhxCharacter character, PhxLayer layer, float speed);

// For a layer above the base. The weight is from 0 to 1.
PhxStatus phx_character_set_layer_weight(PhxWorld world, PhxCharacter character, PhxLayer layer, float weight, float fade);

// What a layer is playing.
PhxStatus phx_character_layer_info(PhxWorld world, PhxCharacter character, PhxLayer layer, PhxLayerInfo *info, size_t size);

// Sets a parameter of its blend spaces, whether or not it is playing one.
PhxStatus phx_character_set_parameter(PhxWorld world, PhxCharacter character, PhxParameter parameter, float value);

// A parameter of its blend spaces.
PhxStatus phx_character_parameter(PhxWorld world, PhxCharacter character, PhxParameter parameter, float *value);

// The goal lasts until it is replaced or released.
PhxStatus phx_character_set_goal(PhxWorld world, PhxCharacter character, PhxIk chain, const PhxGoalDef *def);

// Hands an IK chain back to the animation.
PhxStatus phx_character_release_goal(PhxWorld world, PhxCharacter character, PhxIk chain, float fade);

// Where it stands in the world.
PhxStatus phx_character_root(PhxWorld world, PhxCharacter character, PhxAffine *root);

// Moves it. After a teleport, also call `phx_character_snap`.
PhxStatus phx_character_set_root(PhxWorld world, PhxCharacter character, const PhxAffine *root);

// Hides it from perception and queries, as a corpse or a spy, or shows it again.
PhxStatus phx_character_set_noticeable(PhxWorld world, PhxCharacter character, PhxBool noticeable);

// What `phx_character_set_noticeable` has last said. A new character is noticeable.
PhxStatus phx_character_is_noticeable(PhxWorld world, PhxCharacter character, PhxBool *noticeable);

// Puts a rigid part on, or takes it off, which shrinks it to a point. A new character wears them all.
PhxStatus phx_character_wear(PhxWorld world, PhxCharacter character, PhxPart part, PhxBool worn);

// Whether it wears a rigid part.
PhxStatus phx_character_wears(PhxWorld world, PhxCharacter character, PhxPart part, PhxBool *worn);

//============================================================================================================
// Characters
//============================================================================================================

typedef struct PhxSpawnDef {
  size_t size;
  PhxKind kind;
  uint16_t team;
  // Whether root motion leaves the root alone, for your character controller to move.
  PhxBool report_root_motion;
  // By default the identity.
  PhxAffine root;
  // What its base layer plays, or null for the rest pose. `layer` and `fade` are ignored.
  const PhxPlayDef *play;
} PhxSpawnDef;
// Fills in the defaults of a `PhxSpawnDef`.
PhxStatus phx_default_spawn_def(PhxSpawnDef *def, size_t size);

typedef struct PhxCharacterInfo {
  PhxKind kind;
  uint16_t team;
  PhxBool paused;
  // What it rides, or null.
  PhxCharacter mount;
  // The root motion of the latest step, in the character's own space.
  PhxVec3 translation;
  // The same about its Y.
  float turn;
} PhxCharacterInfo;

// Adds a character in its kind's lowest free row.
PhxStatus phx_character_spawn(PhxWorld world, const PhxSpawnDef *def, PhxCharacter *character);

// The same `count` times, with each of `roots` in place of the definition's, and writes `count` characters.
PhxStatus phx_world_spawn(PhxWorld world, const PhxSpawnDef *def, const PhxAffine *roots, size_t count, PhxCharacter *characters);

// Despawns `count` characters of any kinds, or none if one is not alive.
PhxStatus phx_world_despawn(PhxWorld world, const PhxCharacter *characters, size_t count);

// Halts its tree, and frees its row, timers, attachments and riders.
PhxStatus phx_character_despawn(PhxWorld world, PhxCharacter character);

// It gives `PHX_STALE_ID` if the character is not alive.
PhxStatus phx_character_info(PhxWorld world, PhxCharacter character, PhxCharacterInfo *info, size_t size);

// Moves it to another team, whose shared variables it then has.
PhxStatus phx_character_set_team(PhxWorld world, PhxCharacter character, uint16_t team);

// A socket's world transform in the current pose. It needs no palette. A node with `PHX_USES_POSES` may ask
// `PhxBlock.world` for anyone's, as it was when this step's trees began.
PhxStatus phx_character_socket(PhxWorld world, PhxCharacter character, PhxSocket socket, PhxAffine *transform);

// The same for a whole kind, by row. `capacity` is at least its row count. Free rows are left alone.
PhxStatus phx_kind_sockets(PhxWorld world, PhxKind kind, PhxSocket socket, PhxPose pose, PhxAffine *transforms, size_t capacity);

// Puts a joint somewhere in the world after all animation and IK, as a ragdoll does. A weight below 1
// goes part of the way, and 0 hands the joint back.
PhxStatus phx_character_override_joint(PhxWorld world, PhxCharacter character, uint32_t joint, const PhxAffine *transform, float weight);

// Keeps a character's root on a socket of another.
PhxStatus phx_character_mount(PhxWorld world, PhxCharacter rider, PhxCharacter mount, PhxSocket socket);

// Leaves a rider where it is, and upright. One that is not riding is left alone.
PhxStatus phx_character_dismount(PhxWorld world, PhxCharacter rider);

//============================================================================================================
// Blackboards
//============================================================================================================

// Finds a variable of yours or of the tree's.
PhxStatus phx_kind_find_variable(PhxWorld world, PhxKind kind, const char *name, PhxVariable *variable);

// The type of a variable's values.
PhxStatus phx_variable_type(PhxWorld world, PhxVariable variable, PhxType *element);

// Lends a variable's column to read: `count` values, one for each row, or for each team, or just one.
// `element` must be its type. Rows that are free or unset hold no meaningful value.
PhxStatus phx_variable_column(PhxWorld world, PhxVariable variable, PhxType element, const void **values, size_t *count);

// The same, to write. Every row then counts as set.
PhxStatus phx_variable_column_mut(PhxWorld world, PhxVariable variable, PhxType element, void **values, size_t *count);

// A character's value, which is `PHX_TYPE_NONE` while it is unset. A text lasts until this thread's
// next call of this function on the world.
PhxStatus phx_variable_get(PhxWorld world, PhxVariable variable, PhxCharacter character, PhxValue *value);

// `PHX_TYPE_NONE` unsets it.
PhxStatus phx_variable_set(PhxWorld world, PhxVariable variable, PhxCharacter character, const PhxValue *value);

//============================================================================================================
// Running trees: pause, reset and reload
//
// Those calls that take a kind and `count` of its characters act on the whole kind if `characters` is
// null and `count` is `PHX_EVERYONE`. They call your nodes on the calling thread.
//============================================================================================================

#define PHX_EVERYONE 4294967295

// What a node last answered.
typedef uint32_t PhxAnswer;
// It has not run, or was halted.
#define PHX_ANSWER_NONE 0
#define PHX_ANSWER_SUCCESS 1
#define PHX_ANSWER_FAILURE 2
#define PHX_ANSWER_RUNNING 3
#define PHX_ANSWER_SKIPPED 4

// Stops ticking their trees, whose timed nodes stand still. Their animation goes on.
PhxStatus phx_kind_pause(PhxWorld world, PhxKind kind, const PhxCharacter *characters, uint32_t count);

// Lets their trees go on from where they were paused.
PhxStatus phx_kind_resume(PhxWorld world, PhxKind kind, const PhxCharacter *characters, uint32_t count);

// Halts their trees and returns them to their first state, and with `variables` their own variables too.
PhxStatus phx_kind_reset(PhxWorld world, PhxKind kind, const PhxCharacter *characters, uint32_t count, PhxBool variables);

// Halts one branch, which its parent starts again on the next tick.
PhxStatus phx_kind_halt(PhxWorld world, PhxKind kind, const PhxCharacter *characters, uint32_t count, PhxTreeNode node);

// Swaps in a changed tree. Agents that run only in unchanged nodes go on. After a failure the old one stays.
PhxStatus phx_kind_reload_tree(PhxWorld world, PhxKind kind, PhxTree tree);

// The first node with this name, or else the first of this type.
PhxStatus phx_kind_find_node(PhxWorld world, PhxKind kind, const char *name, PhxTreeNode *node);

// A null `node` stands for the root.
PhxStatus phx_character_answer(PhxWorld world, PhxCharacter character, PhxTreeNode node, PhxAnswer *latest);

// Lets a character think only in every so many steps, from 1 to 1,024. That changes the simulation.
PhxStatus phx_character_set_think_interval(PhxWorld world, PhxCharacter character, uint32_t steps);

// Sends a `PHX_HOOK_SIGNAL`, before the next tick, to its nodes that are running or ran in the latest.
PhxStatus phx_character_post(PhxWorld world, PhxCharacter character, uint32_t id, uint64_t data);

//============================================================================================================
// Palettes, levels of detail and bounds
//============================================================================================================

// Your memory for one kind's palettes. This layout never changes.
typedef struct PhxPalettes {
  float *floats;
  // In floats: at least `PhxKindInfo.palette_len`.
  size_t capacity;
} PhxPalettes;

// Runs the stages that only draw, straight into your buffers: one for each kind, in the order in which
// those were added. They must not overlap. Characters that skip this frame are left as they were, so
// give the same buffers each time, or call `phx_world_draw_aged`.
PhxStatus phx_world_draw(PhxWorld world, const PhxPalettes *buffers, size_t count);

// The same for buffers that were last drawn into `age` draws ago: 2 for each of two sets that take turns,
// and 0 for new ones. Those who skip frames are written only where their latest palette is lacking.
PhxStatus phx_world_draw_aged(PhxWorld world, size_t age, const PhxPalettes *buffers, size_t count);

// Writes the palette of every character that is not hidden, as it was last posed.
PhxStatus phx_kind_rewrite_palettes(PhxWorld world, PhxKind kind, PhxPalettes buffer);

// Lends the kind's own buffer of `count` floats, which `phx_world_step` and `PHX_STAGE_POSES` write.
PhxStatus phx_kind_palettes(PhxWorld world, PhxKind kind, const float **floats, size_t *count);

// How many floats into its kind's buffer the latest draw put a character's palette; -1 if it has none.
PhxStatus phx_character_palette_offset(PhxWorld world, PhxCharacter character, int64_t *offset);

// Poses a character in every `interval`th step, or with 0 never, and animates only some joints. That
// changes its palette and nothing of the simulation.
PhxStatus phx_character_set_detail(PhxWorld world, PhxCharacter character, uint8_t interval, PhxJointSet joints);

// The same for `count` characters of any kinds, with `count` intervals, and `count` joint sets or null for all joints.
PhxStatus phx_world_set_details(PhxWorld world, const PhxCharacter *characters, const uint8_t *intervals, const PhxJointSet *joints, size_t count);

// Writes each row's root as it is drawn in this frame. `capacity` is at least the kind's row count. Free rows are left alone.
PhxStatus phx_kind_drawn_roots(PhxWorld world, PhxKind kind, PhxAffine *roots, size_t capacity);

// Writes the model's `morph_weight_count` floats for each row, to go with its palette. Hidden and free rows are left alone.
PhxStatus phx_kind_morph_weights(PhxWorld world, PhxKind kind, float *weights, size_t capacity);

// Leaves a character and its riders out of interpolation for a step. Call it when you have teleported one.
PhxStatus phx_character_snap(PhxWorld world, PhxCharacter character);

// Writes a box in the world for each row, without posing. `capacity` is at least the kind's row count.
// Free rows get an empty box.
PhxStatus phx_kind_bounds(PhxWorld world, PhxKind kind, PhxPose pose, PhxAabb *bounds, size_t capacity);

//============================================================================================================
// Culling, instances and shared poses
//============================================================================================================

// A character is drawn if any camera sees it, and its distance is that to the nearest eye.
typedef struct PhxCameraDef {
  size_t size;
  // The 16 floats of `projection * view`, column after column. With null it sees everyone.
  const float *view_projection;
  // Whether its depths are OpenGL's, from -1 to 1. Otherwise they are from 0 to 1.
  PhxBool gl_depth;
  // Whether it keeps characters in view but brings none nearer, as a shadow map does. It then needs a matrix.
  PhxBool no_eye;
  PhxVec3 eye;
  // Its distances are divided by this. By default 1.
  float zoom;
} PhxCameraDef;
// Fills in the defaults of a `PhxCameraDef`.
PhxStatus phx_default_camera_def(PhxCameraDef *def, size_t size);

typedef struct PhxDetailLevelDef {
  size_t size;
  // How far it reaches. By default, without end.
  float distance;
  // As for `phx_character_set_detail`. By default 1.
  uint8_t interval;
  // Whether its characters have no palettes, and are drawn from shared poses.
  PhxBool shared;
  PhxJointSet joints;
} PhxDetailLevelDef;
// Fills in the defaults of a `PhxDetailLevelDef`.
PhxStatus phx_default_detail_level_def(PhxDetailLevelDef *def, size_t size);

typedef struct PhxPolicyDef {
  size_t size;
  // `level_count` levels, the nearest first, and at most 32. Those who are beyond the last are hidden.
  const PhxDetailLevelDef *levels;
  size_t level_count;
  // The most palettes, which go to the nearest. The others take the next shared level. By default, no limit.
  size_t budget;
  // A character keeps its level until it is this part further away. By default 0.1.
  float hysteresis;
} PhxPolicyDef;
// Fills in the defaults of a `PhxPolicyDef`.
PhxStatus phx_default_policy_def(PhxPolicyDef *def, size_t size);

// One character's 64 bytes for instanced drawing. This layout never changes.
typedef struct PhxInstance {
  PhxAffine root;
  // With a palette of its own, the first says how many strides into the kind's buffer that is. With shared poses,
  // each has a weight in 255ths in bits 24 to 31, a frame in bits 8 to 23, and the way to the next frame in 256ths.
  uint32_t words[4];
} PhxInstance;

typedef struct PhxInstancesInfo {
  size_t count;
  // `count` of each.
  const PhxInstance *records;
  const PhxCharacter *characters;
  // At a shared level, `part_words` for each character, with a bit for each rigid part that it does not wear.
  const uint32_t *removed_parts;
  size_t part_words;
} PhxInstancesInfo;

// To keep within the limits, the longest clips get fewer frames.
typedef struct PhxSharingDef {
  size_t size;
  // By default 64 MiB.
  size_t max_bytes;
  // Frames for each second of a clip. By default 30.
  float rate;
  // By default 8,192.
  uint16_t max_frames;
} PhxSharingDef;
// Fills in the defaults of a `PhxSharingDef`.
PhxStatus phx_default_sharing_def(PhxSharingDef *def, size_t size);

typedef struct PhxSharedPosesInfo {
  // `frame_count` frames of `stride` matrices: a palette in model space, and then the kind's sockets.
  const PhxAffine *matrices;
  size_t stride;
  size_t frame_count;
  // It rises with each bake, after which the matrices must be uploaded again.
  uint64_t revision;
} PhxSharedPosesInfo;

// Hides those whom no camera sees, gives the others their level by a policy, and lists them as instances. Call it in
// every frame, after `phx_world_interpolate` and before drawing. It bakes shared poses that are out of date. A kind whose file
// has `[[detail]]` has those levels in place of the policy's.
PhxStatus phx_world_cull(PhxWorld world, const PhxCameraDef *cameras, size_t camera_count, const PhxPolicyDef *policy);

// Lends those of a kind whom the latest cull put at one level of its policy.
PhxStatus phx_kind_instances(PhxWorld world, PhxKind kind, size_t level, PhxInstancesInfo *info, size_t size);

// Chooses how a kind's shared poses are baked, and bakes them, so that the first cull need not.
PhxStatus phx_kind_bake_shared_poses(PhxWorld world, PhxKind kind, const PhxSharingDef *def);

// Lends the table that was baked last. It is `PHX_NOT_FOUND` if none was.
PhxStatus phx_kind_shared_poses(PhxWorld world, PhxKind kind, PhxSharedPosesInfo *info, size_t size);

// Which matrix of each frame of that table is a socket's.
PhxStatus phx_kind_shared_socket(PhxWorld world, PhxKind kind, PhxSocket socket, size_t *matrix);

//============================================================================================================
// Levels
//
// A world has at most one. Setting another keeps everyone's places and orders. A query's point that is not walkable
// stands for the nearest that is.
//============================================================================================================

typedef struct PhxLevelDef {
  size_t size;
  // The side of a cell, or 0: then 1 for tiles, and by the level's size for triangles.
  float cell;
  // Where the corner of the first tile lies.
  PhxVec3 origin;
  // The headroom that a floor needs. By default 2.
  float height;
  // The highest step. By default 0.9.
  float climb;
  // The steepest floor. By default 45 degrees, in radians.
  float slope;
  // How far from walkable space a start or a goal may be. By default 4.
  float snap;
  // The work that routes get in a step, or 0 to go by the number of movers.
  uint32_t search_budget;
  // With `is_baked`, the triangles are a navigation mesh that was baked for this radius.
  float baked_radius;
  PhxBool is_baked;
} PhxLevelDef;
// Fills in the defaults of a `PhxLevelDef`.
PhxStatus phx_default_level_def(PhxLevelDef *def, size_t size);

// An upright box or cylinder that closes the cells under it.
typedef struct PhxObstacleDef {
  size_t size;
  PhxVec3 center;
  // A cylinder's radius is its `x`.
  PhxVec3 half_size;
  // About Y, from Z towards X.
  float turn;
  PhxBool is_cylinder;
} PhxObstacleDef;
// Fills in the defaults of a `PhxObstacleDef`.
PhxStatus phx_default_obstacle_def(PhxObstacleDef *def, size_t size);

// A way between two places that is not walked, such as a ladder or a jump.
typedef struct PhxLinkDef {
  size_t size;
  PhxVec3 from;
  PhxVec3 to;
  // Routes take it to be so many times as long as it is. By default 1, which is the least.
  float cost;
  // The largest radius that may cross it, or 0 for any.
  float max_radius;
  // 0 for each mover's own.
  float speed;
  // Yours, for trees and events.
  uint8_t tag;
  PhxBool one_way;
} PhxLinkDef;
// Fills in the defaults of a `PhxLinkDef`.
PhxStatus phx_default_link_def(PhxLinkDef *def, size_t size);

// An obstacle of one level. It stays valid across a save and a restore.
typedef struct PhxObstacle {
  uint64_t id;
} PhxObstacle;

// A link of one level. It stays valid across a save and a restore.
typedef struct PhxLink {
  uint64_t id;
} PhxLink;

// A point of a path.
typedef struct PhxPathPoint {
  PhxVec3 point;
  // The path's length up to here.
  float distance;
  // The link that leads to the next point, or null.
  PhxLink link;
} PhxPathPoint;

// Sets a flat level from `columns * rows` costs, row by row. A cost of 0 is a wall.
PhxStatus phx_level_from_tiles(PhxWorld world, const PhxLevelDef *def, const uint8_t *costs, size_t columns, size_t rows);

// Sets a level from `position_count` positions and `3 * triangle_count` indices.
PhxStatus phx_level_from_triangles(PhxWorld world, const PhxLevelDef *def, const PhxVec3 *positions, size_t position_count, const uint32_t *indices, size_t triangle_count);

// Sets a level from a Moving AI map, or from the rigid meshes of a model file. `load` may be null.
PhxStatus phx_level_load(PhxWorld world, const PhxLevelDef *def, const char *path, const PhxLoadDef *load);

// The same from `size` bytes that need no other file.
PhxStatus phx_level_from_bytes(PhxWorld world, const PhxLevelDef *def, const void *bytes, size_t size, const PhxLoadDef *load);

// Leaves the world with open ground.
PhxStatus phx_level_remove(PhxWorld world);

// Closes the cells under an obstacle. Routes answer to it within a few steps.
PhxStatus phx_level_add_obstacle(PhxWorld world, const PhxObstacleDef *def, PhxObstacle *obstacle);

// Opens those of its cells that no other obstacle covers.
PhxStatus phx_level_remove_obstacle(PhxWorld world, PhxObstacle obstacle);

// Joins two places.
PhxStatus phx_level_add_link(PhxWorld world, const PhxLinkDef *def, PhxLink *link);

// Takes a link away. Those who are on it still get across.
PhxStatus phx_level_remove_link(PhxWorld world, PhxLink link);

// The nearest point at which a mover of this radius can stand. If there is none near, it is `PHX_NOT_FOUND`.
PhxStatus phx_level_nearest(PhxWorld world, PhxVec3 point, float radius, PhxVec3 *nearest);

// Whether a mover of this radius can get from one point to another.
PhxStatus phx_level_is_reachable(PhxWorld world, PhxVec3 from, PhxVec3 to, float radius, PhxBool *reachable);

// Whether it can walk straight from one to the other.
PhxStatus phx_level_is_clear_line(PhxWorld world, PhxVec3 from, PhxVec3 to, float radius, PhxBool *clear);

// Lists the start, the corners and the end of a path. There are none if there is no way.
PhxStatus phx_level_path(PhxWorld world, PhxVec3 from, PhxVec3 to, float radius, PhxPathPoint *points, size_t size, size_t capacity, size_t *count);

// A point that is joined to `center` and within `range` of it, which is the same for the same seed. If there is none, it is
// `PHX_NOT_FOUND`.
PhxStatus phx_level_random_point(PhxWorld world, PhxVec3 center, float range, float radius, uint64_t seed, PhxVec3 *point);

// Lists the edges of walkable space, to draw: two points for each.
PhxStatus phx_level_walls(PhxWorld world, PhxVec3 *points, size_t capacity, size_t *count);

//============================================================================================================
// Movement
//
// Characters of a model with movement follow orders. The calls on one character, but for its route, also work inside a
// node's callback, given `PhxBlock.world`.
//============================================================================================================

// A mover's size and strength. The defaults are a person's.
typedef struct PhxBodyDef {
  size_t size;
  // By default 0.4.
  float radius;
  // Of two who touch, the lighter gives more way. By default 80.
  float mass;
  // By default 1.4.
  float speed;
  // By default 10.
  float acceleration;
  // By default 10. With 0 its root is never turned.
  float turn_rate;
  // Whether it avoids and pushes others. By default it does.
  PhxBool solid;
  // Whether it is never pushed, and never steps aside.
  PhxBool holds_ground;
} PhxBodyDef;
// Fills in the defaults of a `PhxBodyDef`.
PhxStatus phx_default_body_def(PhxBodyDef *def, size_t size);

typedef struct PhxMovementDef {
  size_t size;
  // What each character starts with, or null for the default.
  const PhxBodyDef *body;
  // The parameter that gets its real speed, or null for `speed` if there is one.
  const char *speed_parameter;
  // Both null, or those that get its velocity to its left and ahead.
  const char *left_parameter;
  const char *ahead_parameter;
} PhxMovementDef;
// Fills in the defaults of a `PhxMovementDef`.
PhxStatus phx_default_movement_def(PhxMovementDef *def, size_t size);

// Loops such as an idle, a walk and a run, in place or travelling, in any order.
typedef struct PhxLocomotionDef {
  size_t size;
  const char *name;
  // Null for `speed`.
  const char *parameter;
  // `clip_count` clips.
  const PhxClip *clips;
  size_t clip_count;
  // Null, or each clip's ground speed. One below 0 is measured.
  const float *speeds;
  // Null, or the part of each clip at which the left foot is in the middle of its stance. One below 0 is measured.
  const float *phases;
} PhxLocomotionDef;
// Fills in the defaults of a `PhxLocomotionDef`.
PhxStatus phx_default_locomotion_def(PhxLocomotionDef *def, size_t size);

typedef uint32_t PhxOrderType;
#define PHX_ORDER_STOP 0
// To `vector`. Those with the very same goal pack around it.
#define PHX_ORDER_GO_TO 1
// To `other`, and after it.
#define PHX_ORDER_CHASE 2
// At the offset `vector` from `other`, along that one's axes.
#define PHX_ORDER_KEEP_SLOT 3
// Away from `vector`, until it is `within` from there.
#define PHX_ORDER_FLEE 4
// At the velocity `vector`, as a player's hero.
#define PHX_ORDER_VELOCITY 5

typedef struct PhxOrderDef {
  size_t size;
  PhxOrderType order;
  PhxVec3 vector;
  PhxCharacter other;
  // By default -1, which stands for its body's.
  float speed;
  // It has arrived once the rest of its way is no longer. By default 0.1.
  float within;
} PhxOrderDef;
// Fills in the defaults of a `PhxOrderDef`.
PhxStatus phx_default_order_def(PhxOrderDef *def, size_t size);

// What was measured of a clip that walks or runs.
typedef struct PhxGait {
  // How fast the ground passes under a planted foot. It is 0 for a clip that stands.
  float speed;
  // The part of the clip at which the left foot is in the middle of its stance.
  float phase;
  uint32_t strides;
} PhxGait;

// How a mover stands with its order. In an event, it is what has begun.
typedef uint32_t PhxMoveStatus;
#define PHX_MOVE_IDLE 0
// It waits for its route.
#define PHX_MOVE_PLANNING 1
// In an event, it has left a link.
#define PHX_MOVE_MOVING 2
#define PHX_MOVE_ARRIVED 3
// It has made next to no headway for three seconds, and goes on trying.
#define PHX_MOVE_STUCK 4
// There is no way, the goal is off the level, or the one that it follows is gone.
#define PHX_MOVE_UNREACHABLE 5
// It is too far from any walkable point.
#define PHX_MOVE_OFF_LEVEL 6
#define PHX_MOVE_ON_LINK 7

typedef struct PhxMoverInfo {
  PhxMoveStatus status;
  // How it really moved in the latest step, without root motion.
  PhxVec3 velocity;
  // With `has_goal`, where it is bound.
  PhxVec3 goal;
  PhxBool has_goal;
  // That of the link that it is on.
  uint8_t link_tag;
} PhxMoverInfo;

typedef struct PhxMoveEvent {
  PhxCharacter character;
  // The link that it has entered or left, or null.
  PhxLink link;
  PhxMoveStatus status;
  uint8_t link_tag;
} PhxMoveEvent;

// Lets the characters of kinds that are made of the model move by orders, and their trees use the movement nodes.
PhxStatus phx_model_set_movement(PhxModel model, const PhxMovementDef *def);

// Adds a blend by speed whose feet grip the ground. It is played like a blend space.
PhxStatus phx_model_add_locomotion(PhxModel model, const PhxLocomotionDef *def, PhxClip *clip);

// Measures a clip that walks or runs.
PhxStatus phx_model_clip_gait(PhxModel model, PhxClip clip, PhxGait *gait, size_t size);

// Replaces its order. Giving the same again changes nothing.
PhxStatus phx_character_order(PhxWorld world, PhxCharacter character, const PhxOrderDef *def);

// Has it face a place wherever it goes, or with null its way again.
PhxStatus phx_character_face(PhxWorld world, PhxCharacter character, const PhxVec3 *place);

// Gives it another body.
PhxStatus phx_character_set_body(PhxWorld world, PhxCharacter character, const PhxBodyDef *def);

// Fills a definition with its body, so that you can change a part of that.
PhxStatus phx_character_body(PhxWorld world, PhxCharacter character, PhxBodyDef *def, size_t size);

// How it stands with its order.
PhxStatus phx_character_mover(PhxWorld world, PhxCharacter character, PhxMoverInfo *info, size_t size);

// Lists the points of its way ahead, as far as it knows that.
PhxStatus phx_character_route(PhxWorld world, PhxCharacter character, PhxVec3 *points, size_t capacity, size_t *count);

// Lists those of the latest step, by kind and then by row.
PhxStatus phx_world_move_events(PhxWorld world, PhxMoveEvent *events, size_t size, size_t capacity, size_t *count);

//============================================================================================================
// Scenes and attachments
//
// A world has a scene for each `PhxPose`: a simulated one, and one that only draws.
//============================================================================================================

typedef struct PhxSceneNodeInfo {
  // Null for a root.
  PhxSceneNode parent;
  PhxAffine local;
  PhxAffine world;
  // A small number that no other living node of the scene has, for arrays of your own.
  uint32_t index;
  // Whether neither it nor any above it is hidden.
  PhxBool visible;
} PhxSceneNodeInfo;

// Adds a node below `parent`, or with null as a root.
PhxStatus phx_scene_add(PhxWorld world, PhxPose scene, PhxSceneNode parent, const PhxTransform *local, PhxSceneNode *node);

// Adds a root that follows a character's socket in that pose, and goes when the character does.
PhxStatus phx_scene_attach(PhxWorld world, PhxPose scene, PhxCharacter character, PhxSocket socket, PhxSceneNode *node);

// Removes a node and all below it.
PhxStatus phx_scene_remove(PhxWorld world, PhxPose scene, PhxSceneNode node);

// `parent` may be null. The node keeps its local transform, or with `keep_world` its place in the world.
PhxStatus phx_scene_reparent(PhxWorld world, PhxPose scene, PhxSceneNode node, PhxSceneNode parent, PhxBool keep_world);

// Gives `count` nodes `count` transforms.
PhxStatus phx_scene_set_locals(PhxWorld world, PhxPose scene, const PhxSceneNode *nodes, const PhxTransform *locals, size_t count);

// Writes `count` world transforms for `count` nodes.
PhxStatus phx_scene_worlds(PhxWorld world, PhxPose scene, const PhxSceneNode *nodes, PhxAffine *transforms, size_t count);

// Hides a node with all below it, or shows it again.
PhxStatus phx_scene_set_hidden(PhxWorld world, PhxPose scene, PhxSceneNode node, PhxBool hidden);

// A node's parent, transforms and visibility.
PhxStatus phx_scene_node_info(PhxWorld world, PhxPose scene, PhxSceneNode node, PhxSceneNodeInfo *info, size_t size);

// Lists the nodes that the scene's latest update moved, parents first. Some may have been removed since.
PhxStatus phx_scene_changed(PhxWorld world, PhxPose scene, PhxSceneNode *nodes, size_t capacity, size_t *count);

//============================================================================================================
// Timers and events
//
// The lists are those of the latest step. Their texts last until the world's next step or restore.
//============================================================================================================

typedef struct PhxTimerDef {
  size_t size;
  // It fires at the start of this many steps from now. 0 counts as 1.
  uint64_t steps;
  // If it is not 0, again after every so many.
  uint64_t repeat;
  // If it is not null, the timer ends with it, and also reaches its nodes as a signal.
  PhxCharacter owner;
  // Yours, as `id` is.
  uint64_t data;
  uint32_t id;
} PhxTimerDef;
// Fills in the defaults of a `PhxTimerDef`.
PhxStatus phx_default_timer_def(PhxTimerDef *def, size_t size);

typedef struct PhxTimerEvent {
  PhxTimer timer;
  PhxCharacter owner;
  uint64_t data;
  uint32_t id;
} PhxTimerEvent;

// A character crossed an event of a clip.
typedef struct PhxClipEvent {
  PhxCharacter character;
  PhxEventId event;
  PhxClip clip;
  PhxLayer layer;
  float time;
  float weight;
  // Whether the clip is the heaviest of its blend. Take these to hear each footstep once.
  PhxBool leading;
} PhxClipEvent;

// From an `Emit` or `Log` node, or from `phx_block_emit`.
typedef struct PhxTreeEvent {
  PhxCharacter character;
  PhxTreeNode node;
  // The event's name, or the log's message if that is a text.
  PhxText name;
  // Or else the log's message if that is no text.
  PhxValue value;
  PhxBool is_log;
} PhxTreeEvent;

// Something went wrong for one character, such as a script's fault. The step went on.
typedef struct PhxErrorEvent {
  PhxCharacter character;
  // It lasts until this thread's next call of `phx_world_error_events` on the world.
  PhxText message;
} PhxErrorEvent;

// Starts a timer, which makes a `PhxTimerEvent` when it fires.
PhxStatus phx_timer_schedule(PhxWorld world, const PhxTimerDef *def, PhxTimer *timer);

// A timer that has ended is stale.
PhxStatus phx_timer_cancel(PhxWorld world, PhxTimer timer);

// The steps until it next fires.
PhxStatus phx_timer_remaining(PhxWorld world, PhxTimer timer, uint64_t *steps);

// Lists them in the order in which they fired.
PhxStatus phx_world_timer_events(PhxWorld world, PhxTimerEvent *events, size_t size, size_t capacity, size_t *count);

// Lists them by kind, then by row.
PhxStatus phx_world_clip_events(PhxWorld world, PhxClipEvent *events, size_t size, size_t capacity, size_t *count);

// Lists them by kind, then by row.
PhxStatus phx_world_tree_events(PhxWorld world, PhxTreeEvent *events, size_t size, size_t capacity, size_t *count);

// Lists those of perception, of trees, of their effects, and of state machines.
PhxStatus phx_world_error_events(PhxWorld world, PhxErrorEvent *events, size_t size, size_t capacity, size_t *count);

//============================================================================================================
// Teams, and who is near
//
// A query goes by where roots are, among all kinds. Obstacles hide nobody from it. A node with
// `PHX_USES_QUERIES` may ask `PhxBlock.world`, which has everyone as they were when this step's trees began.
//============================================================================================================

// Whom a query finds, by how they stand to its `team`.
typedef uint32_t PhxTeams;
#define PHX_TEAMS_ALL 0
// Only that team.
#define PHX_TEAMS_SAME 1
#define PHX_TEAMS_HOSTILE 2
#define PHX_TEAMS_NEUTRAL 3
// That team and its allies.
#define PHX_TEAMS_ALLIED 4

typedef struct PhxQueryDef {
  size_t size;
  PhxVec3 center;
  // By default it has no end.
  float radius;
  PhxTeams teams;
  // The only kind to find, or null.
  PhxKind kind;
  // A character to pass over, or null.
  PhxCharacter except;
  uint16_t team;
  // Whether it also finds those who are not noticeable, or are of an unnoticed kind.
  PhxBool unnoticeable;
} PhxQueryDef;
// Fills in the defaults of a `PhxQueryDef`.
PhxStatus phx_default_query_def(PhxQueryDef *def, size_t size);

// How two teams stand to each other.
typedef uint32_t PhxRelation;
// The default. Each perceives the other as enemies.
#define PHX_RELATION_HOSTILE 0
#define PHX_RELATION_NEUTRAL 1
// As a team is to itself.
#define PHX_RELATION_ALLIED 2

typedef struct PhxNearby {
  PhxCharacter character;
  PhxVec3 position;
  float distance;
  uint16_t team;
} PhxNearby;

// It holds both ways, and is part of a snapshot.
PhxStatus phx_world_set_relation(PhxWorld world, uint16_t team, uint16_t other, PhxRelation relation);

// How two teams stand to each other.
PhxStatus phx_world_relation(PhxWorld world, uint16_t team, uint16_t other, PhxRelation *relation);

// Lists all whom a query finds: the nearest first, then by kind and row.
PhxStatus phx_world_within(PhxWorld world, const PhxQueryDef *def, PhxNearby *found, size_t size, size_t capacity, size_t *count);

// The first of those. Its `character` is null if there is nobody.
PhxStatus phx_world_nearest(PhxWorld world, const PhxQueryDef *def, PhxNearby *found, size_t size);

//============================================================================================================
// Rays and obstacles
//
// A node with `PHX_USES_POSES` may cast rays in `PhxBlock.world`, which has everyone as they were when this step's trees began.
//============================================================================================================

typedef struct PhxRayDef {
  size_t size;
  PhxVec3 origin;
  // Of any length.
  PhxVec3 direction;
  // By default it has no end.
  float length;
  // Meets the characters as they were this many steps ago, up to the world's `history`.
  uint32_t steps_ago;
  // A character to pass through, or null.
  PhxCharacter shooter;
} PhxRayDef;
// Fills in the defaults of a `PhxRayDef`.
PhxStatus phx_default_ray_def(PhxRayDef *def, size_t size);

typedef struct PhxCharacterHit {
  // Null after a miss. After a rewound hit it may since have been despawned.
  PhxCharacter character;
  PhxHitBox hit_box;
  uint32_t joint;
  float distance;
  PhxVec3 point;
} PhxCharacterHit;

// Finds the first hit box of any kind that a ray meets before any obstacle. Only the characters near it
// are posed.
PhxStatus phx_world_cast_ray(PhxWorld world, const PhxRayDef *def, PhxCharacterHit *hit, size_t size);

// The same for `count` rays, into as many hits of `size` bytes each. Rays of one step share its poses.
PhxStatus phx_world_cast_rays(PhxWorld world, const PhxRayDef *defs, size_t count, PhxCharacterHit *hits, size_t size);

// Replaces the boxes that block sight and rays with `count` others. Snapshots leave them out.
PhxStatus phx_world_set_obstacles(PhxWorld world, const PhxAabb *boxes, size_t count);

//============================================================================================================
// Snapshots
//============================================================================================================

// What became of something in a saved game that the world does not have in the same form.
typedef uint32_t PhxOutcome;
// Its saved state is gone.
#define PHX_OUTCOME_DROPPED 0
// Those who were running it start their tree again.
#define PHX_OUTCOME_RESTARTED 1
// Its saved state goes on under the new definition.
#define PHX_OUTCOME_KEPT 2
// Its values were converted to the new type.
#define PHX_OUTCOME_CONVERTED 3

// Its texts and characters last until the world's next load, restore or `phx_world_load_report`.
typedef struct PhxAdjustment {
  // All of it in a sentence.
  PhxText message;
  // The name of its kind, or nothing if it is the world's.
  PhxText kind;
  // Such as `kind`, `clip`, `variable` or `node`.
  PhxText what;
  PhxText name;
  // `character_count` characters that restart, or that are gone with their kind.
  const PhxCharacter *characters;
  size_t character_count;
  PhxOutcome outcome;
} PhxAdjustment;

// Lists the bytes of all that changes in the world. Save between steps, and keep the buffer: asking
// for the count costs as much as saving.
PhxStatus phx_world_save(PhxWorld world, void *bytes, size_t capacity, size_t *count);

// Goes back to `count` saved bytes, in a world with the same kinds. After a failure it is unchanged.
// No node is told.
PhxStatus phx_world_restore(PhxWorld world, const void *bytes, size_t count);

// Opens a saved game of `count` bytes, which may be from before a patch. Kinds, clips and variables are
// matched by name. Those who were in a changed branch are halted, which calls your nodes, and start
// again. After a failure the world is unchanged.
PhxStatus phx_world_load(PhxWorld world, const void *bytes, size_t count);

// Lists what the latest load or restore dropped, restarted or converted.
PhxStatus phx_world_load_report(PhxWorld world, PhxAdjustment *adjustments, size_t size, size_t capacity, size_t *count);

// The id that a character of the latest loaded game has now, or null if its kind is gone. It differs only
// where the kinds are in another order. Pass the ids that you saved yourself through it.
PhxStatus phx_world_loaded_character(PhxWorld world, PhxCharacter saved, PhxCharacter *character);

// A hash of the simulation that is the same on every machine, and leaves out what a camera decides.
PhxStatus phx_world_state_hash(PhxWorld world, uint64_t *hash);

// Lists the bytes of a sentence, with its NUL, on where two snapshots first differ. It is empty if they agree.
PhxStatus phx_snapshot_difference(const void *first, size_t first_count, const void *second, size_t second_count, char *text, size_t capacity, size_t *count);

//============================================================================================================
// The tree editor and debugger
//============================================================================================================

typedef struct PhxInspectorDef {
  size_t size;
  // On 127.0.0.1. By default any that is free.
  uint32_t port;
  // Whether not to try to open a browser.
  PhxBool no_browser;
  // Whether not to print the page's URL on standard output.
  PhxBool quiet;
} PhxInspectorDef;
// Fills in the defaults of a `PhxInspectorDef`.
PhxStatus phx_default_inspector_def(PhxInspectorDef *def, size_t size);

// Serves a page on which the trees of the world's kinds, as they are now, can be watched and edited.
// `def` may be null, and so may `url`, whose text lasts as long as the server. While the page has
// paused the world, steps only draw and have no events; `PhxWorldInfo.paused` tells of it.
// A library without the feature `inspector` gives `PHX_UNSUPPORTED`.
PhxStatus phx_world_inspect(PhxWorld world, const PhxInspectorDef *def, const char **url);

// Stops the server, if there is one, and lifts the page's pauses. Destroying the world stops it too.
PhxStatus phx_world_stop_inspecting(PhxWorld world);

#ifdef __cplusplus
}
#endif

#endif
