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
