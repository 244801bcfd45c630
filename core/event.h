/* Everything that can happen in a run. New kinds go at the end: any other change here needs a new
 * FX_LINK_VERSION. */
#ifndef CORE_EVENT_H
#define CORE_EVENT_H

#include <stddef.h>
#include <stdint.h>

/* An event carries either values, or a number and a text. */
typedef enum fx_event_kind {
    FX_EVENT_NONE,
    FX_EVENT_CONTINUED, /* more of the previous record's text */

    FX_EVENT_SIGNPOST,       /* text: the name */
    FX_EVENT_SIGNPOST_BEGIN, /* text: the name */
    FX_EVENT_SIGNPOST_END,   /* text: the name */
    FX_EVENT_SIGNPOST_VALUE, /* number: the bits of a double; text: the name */

    FX_EVENT_ROUTE_USED, /* number: an fx_component; text: the route */
    FX_EVENT_WARNING,    /* text: a sentence for the person */
    FX_EVENT_KIT_LATE,   /* number: nanoseconds; text: for what */
    FX_EVENT_KIT_FAILED, /* text: why */

    FX_EVENT_VOICE_WANTED, /* values: voice, rate */
    FX_EVENT_VOICE_START,  /* values: stream, rate, block frames, voice frames, stream is new,
                              packed sample format */
    FX_EVENT_AUDIO_READ,   /* values: stream, frames read since the voice's start */
    FX_EVENT_OVERRUN,      /* values: stream, frames read since the voice's start, voice frames */
    FX_EVENT_STREAM_STOP,  /* values: stream */

    FX_EVENT_LISTENING, /* number: the packed chord that is grabbed, or 0; text: the route */
    FX_EVENT_KEY_DOWN,  /* the dictation starts */
    FX_EVENT_KEY_UP,    /* the dictation ends */

    FX_EVENT_REQUEST,     /* number: its id; text: method and address */
    FX_EVENT_REPLY,       /* values: the request's id, status, carries the transcript */
    FX_EVENT_UNANSWERED,  /* text: the request and why the stub could not serve it */
    FX_EVENT_TLS_REFUSED, /* text: the host */

    FX_EVENT_TYPED,  /* text: what was added */
    FX_EVENT_ERASED, /* values: characters, or an fx_erasure */
    FX_EVENT_FRAME,  /* values: window */

    FX_EVENT_APP_READY,     /* the scenario's sign of readiness was seen */
    FX_EVENT_PROCESS_EXIT,  /* values: wait status, an fx_role, process id */
    FX_EVENT_PROCESS_START, /* values: an fx_role, process id */
    FX_EVENT_APP_GONE,      /* no process of the app is left */
    FX_EVENT_TRIAL_BEGIN,   /* number: the trial, -1 for the opening dictation; text: expected */
    FX_EVENT_TRIAL_END,
    FX_EVENT_STAGE_MISSED, /* number: the driver's stage; text: what it waited for */
    FX_EVENT_USAGE,        /* values: duration, CPU time, wake-ups, PSS in KiB */

    /* Only while a demo is filmed, and only from the launcher. */
    FX_EVENT_STEP,   /* values: the index of the step that begins */
    FX_EVENT_STROKE, /* values: the packed chord, goes down, comes up */

    FX_EVENT_KIND_COUNT
} fx_event_kind;

typedef enum fx_component {
    FX_COMPONENT_AUDIO,
    FX_COMPONENT_HOTKEY,
    FX_COMPONENT_NETWORK,
    FX_COMPONENT_TYPING,
    FX_COMPONENT_COUNT
} fx_component;

/* Why a process was started. */
typedef enum fx_role {
    FX_ROLE_APP,
    FX_ROLE_START_COMMAND,
    FX_ROLE_STOP_COMMAND,
    FX_ROLE_ORPHAN, /* by the app, which left it behind */
} fx_role;

typedef enum fx_erasure {
    FX_ERASE_WORD = -1,
    FX_ERASE_LINE = -2,
} fx_erasure;

enum {
    FX_EVENT_VALUES = 6
};

typedef struct fx_event {
    fx_event_kind kind;
    int32_t thread;
    int64_t time;
    int64_t value[FX_EVENT_VALUES]; /* value[0] is the number of an event with a text */
    const char *text;               /* never NULL */
} fx_event;

#endif
