/* Decides when a live transcription has heard a dictation, and which result holds its text. */
#include "netstub/live.h"

#include <openssl/evp.h>
#include <stdlib.h>

#define LONGEST_LEAD 0.5 /* seconds of audio that may come between the cue and the voice */
#define LONGEST_PAUSE 3600.0

enum {
    QUIET = 64 /* about -54 dBFS */
};

int64_t fx_live_pause_of(double seconds) {
    return seconds < 0
               ? -1
               : (int64_t)((seconds < LONGEST_PAUSE ? seconds : LONGEST_PAUSE) * (double)FX_SECOND);
}

static bool is_quiet(const uint8_t *sample) {
    return abs((int16_t)(sample[0] | sample[1] << 8)) <= QUIET;
}

static bool has_heard_all(const fx_live *live, const uint8_t *audio, size_t size) {
    const fx_live_speech *speech = &live->speech;
    double voice = fx_to_seconds(atomic_load(&live->stub->link->control->voice_duration));
    if (speech->seconds < voice - 1e-6)
        return false;
    /* A microphone that was open anyway gives some silence first, so the count alone is early. */
    return !live->is_pcm16 || speech->seconds >= voice + LONGEST_LEAD ||
           (size >= 4 && is_quiet(audio + size - 4) && is_quiet(audio + size - 2));
}

static void follow_cue(fx_live *live) {
    const fx_link *link = live->stub->link;
    uint32_t cue = link ? atomic_load(&link->control->cue.serial) : 0;
    if (cue != live->speech.cue)
        live->speech = (fx_live_speech){.cue = cue};
}

/* Before the first cue, and outside a run, both numbers are 0. */
static bool is_untold(const fx_live *live) {
    return live->speech.cue && live->speech.cue != live->stub->told_cue;
}

void fx_live_hear(fx_live *live, const uint8_t *audio, size_t size) {
    fx_live_speech *speech = &live->speech;
    if (size == 0)
        return;
    follow_cue(live);
    if (!speech->first_audio) {
        speech->first_audio = live->now;
        if (is_untold(live) && live->service->speech_began)
            live->service->speech_began(live);
    }
    /* Compressed audio is taken to come in real time. */
    double seconds = live->bytes_per_second >= 1
                         ? (double)size / live->bytes_per_second
                         : fx_to_seconds(live->now - speech->first_audio) - speech->seconds;
    speech->seconds += seconds;
    live->seconds += seconds;
    live->segment_has_audio = true;
    if (speech->has_ended || !is_untold(live) || !has_heard_all(live, audio, size))
        return;
    speech->has_ended = true;
    if (live->service->speech_ended)
        live->service->speech_ended(live);
    /* By the clock, since many apps send nothing once the key is up. */
    if (live->pause >= 0)
        speech->pause_due = live->now + live->pause;
}

bool fx_live_hear_base64(fx_live *live, const json_t *audio) {
    const char *text = json_string_value(audio);
    size_t length = json_string_length(audio);
    uint8_t *bytes = text && length % 4 == 0 ? malloc(length / 4 * 3 + 1) : NULL;
    int size = bytes ? EVP_DecodeBlock(bytes, (const uint8_t *)text, (int)length) : -1;
    if (size > 0)
        fx_live_hear(live, bytes,
                     (size_t)size - (text[length - 1] == '=') - (text[length - 2] == '='));
    free(bytes);
    return size >= 0;
}

static bool holds_transcript(const fx_live *live) {
    const fx_link *link = live->stub->link;
    if (!link)
        return live->segment_has_audio;
    /* An app that asks in mid-speech can't be told what has not been said yet. */
    return is_untold(live) && live->speech.first_audio &&
           (live->speech.has_ended || !atomic_load(&link->control->cue.open));
}

void fx_live_discard_segment(fx_live *live) {
    live->segment_start = live->seconds;
    live->segment_has_audio = false;
    live->speech.pause_due = 0;
}

fx_segment fx_live_take_segment(fx_live *live) {
    fx_segment segment = {"", FX_LIVE_ANSWER, live->segment_start, live->seconds};
    follow_cue(live);
    if (holds_transcript(live)) {
        fx_netstub_copy_transcript(live->stub, &live->transcript);
        live->failed |= live->transcript.failed;
        live->stub->told_cue = live->speech.cue;
        segment.text = fx_buffer_text(&live->transcript);
        segment.kind = FX_LIVE_TRANSCRIPT;
    }
    fx_live_discard_segment(live);
    live->segments++;
    return segment;
}
