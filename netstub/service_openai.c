/* OpenAI's transcription API, under any prefix: other services copy it. */
#include "netstub/service.h"

#include <jansson.h>

static json_t *verbose_transcription(const fx_request *request, const char *transcript) {
    double seconds = fx_request_audio_seconds(request);
    json_t *segment =
        json_pack("{s:i,s:i,s:f,s:f,s:s+,s:[],s:f,s:f,s:f,s:f}", "id", 0, "seek", 0, "start", 0.0,
                  "end", seconds, "text", " ", transcript, "tokens", "temperature", 0.0,
                  "avg_logprob", -0.1, "compression_ratio", 1.0, "no_speech_prob", 0.0);
    return json_pack("{s:s,s:s,s:f,s:s,s:[o]}", "task", "transcribe", "language", "english",
                     "duration", seconds, "text", transcript, "segments", segment);
}

static void transcribe(const fx_request *request, const char *transcript, fx_response *response) {
    fx_span format = fx_request_form_field(request, "response_format");
    fx_span stream = fx_request_form_field(request, "stream");
    if (request->audio_size == 0) {
        fx_response_refuse(response, 400, "the form has no audio in a field called \"file\"");
    } else if (fx_span_is(stream, "true") || fx_span_is(stream, "True")) {
        fx_response_refuse(response, 400, "streamed transcription is not served");
    } else if (!format.bytes || fx_span_is(format, "json")) {
        fx_response_json(response, json_pack("{s:s}", "text", transcript));
    } else if (fx_span_is(format, "verbose_json")) {
        fx_response_json(response, verbose_transcription(request, transcript));
    } else if (fx_span_is(format, "text")) {
        response->content_type = "text/plain; charset=utf-8";
        fx_buffer_printf(&response->body, "%s\n", transcript);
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
