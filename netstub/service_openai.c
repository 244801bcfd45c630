/* OpenAI's transcription API, under any prefix: other services copy it. */
#include "netstub/service.h"
#include "netstub/words.h"

#include <string.h>

static json_t *describe_word(const fx_word *word) {
    return json_pack("{s:s%,s:f,s:f}", "word", word->text, word->size, "start", word->start, "end",
                     word->end);
}

json_t *fx_verbose_transcription(const fx_request *request, const char *text) {
    double seconds = fx_request_audio_seconds(request);
    json_t *segment =
        json_pack("{s:i,s:i,s:f,s:f,s:s+,s:[],s:f,s:f,s:f,s:f}", "id", 0, "seek", 0, "start", 0.0,
                  "end", seconds, "text", *text == ' ' ? "" : " ", text, "tokens", "temperature",
                  0.0, "avg_logprob", -0.1, "compression_ratio", 1.0, "no_speech_prob", 0.0);
    bool wants_words = fx_request_form_field(request, "timestamp_granularities[]").bytes != NULL;
    return json_pack("{s:s,s:s,s:f,s:s,s:[o],s:o*}", "task", "transcribe", "language", "english",
                     "duration", seconds, "text", text, "segments", segment, "words",
                     wants_words ? fx_words(text, 0, seconds, describe_word) : NULL);
}

static void stream_transcription(const char *transcript, fx_response *response) {
    for (const char *rest = transcript; *rest; rest += fx_piece_size(rest))
        fx_response_event(response, json_pack("{s:s,s:s%}", "type", "transcript.text.delta",
                                              "delta", rest, fx_piece_size(rest)));
    fx_response_event(response,
                      json_pack("{s:s,s:s}", "type", "transcript.text.done", "text", transcript));
    fx_buffer_printf(&response->body, "data: [DONE]\n\n");
}

static void transcribe(const fx_request *request, const char *transcript, fx_response *response) {
    if (!fx_require_audio(request, response))
        return;
    fx_span format = fx_request_form_field(request, "response_format");
    /* whisper-1 ignores the wish for a stream. */
    if (fx_span_is_true(fx_request_form_field(request, "stream")) &&
        !fx_span_is(fx_request_form_field(request, "model"), "whisper-1")) {
        stream_transcription(transcript, response);
    } else if (!format.bytes || fx_span_is(format, "json")) {
        fx_response_text_in_json(response, transcript);
    } else if (fx_span_is(format, "verbose_json")) {
        fx_response_json(response, fx_verbose_transcription(request, transcript));
    } else if (fx_span_is(format, "text")) {
        response->content_type = "text/plain; charset=utf-8";
        fx_buffer_append(&response->body, transcript, strlen(transcript));
        fx_buffer_append(&response->body, "\n", 1);
    } else {
        fx_response_refuse(response, 400, "response_format is not json, text or verbose_json");
    }
    response->carries_transcript = !response->complaint;
}

/* Apps ask for this to check their key, or to open their connection early. */
static void list_models(const fx_request *request, const char *transcript, fx_response *response) {
    (void)request;
    (void)transcript;
    fx_response_json(response,
                     json_pack("{s:s,s:[{s:s,s:s,s:i,s:s}]}", "object", "list", "data", "id",
                               "whisper-1", "object", "model", "created", 0, "owned_by", "system"));
}

const fx_endpoint fx_openai_endpoints[] = {
    {"POST", "*/audio/transcriptions", transcribe},
    {"POST", "*/audio/translations", transcribe},
    {"GET", "*/v1/models", list_models},
    {0},
};
