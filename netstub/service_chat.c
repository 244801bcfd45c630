/* OpenAI's chat completions, which apps use to tidy a transcript. It comes back as it was. */
#include "netstub/service.h"
#include "netstub/words.h"

#include <time.h>

static json_t *completion(json_t *asked, const char *kind, json_t *choices, json_t *usage) {
    const char *model = json_string_value(json_object_get(asked, "model"));
    return json_pack("{s:s,s:s,s:I,s:s,s:o,s:o*}", "id", "chatcmpl-fixturekit", "object", kind,
                     "created", (json_int_t)time(NULL), "model", model ? model : "fixturekit",
                     "choices", choices, "usage", usage);
}

/* A word stands for a token, and the prompt is not counted. */
static json_t *usage_of(const char *transcript) {
    int tokens = 0;
    for (const char *rest = transcript; *rest; rest += fx_piece_size(rest))
        tokens++;
    return json_pack("{s:i,s:i,s:i}", "prompt_tokens", 0, "completion_tokens", tokens,
                     "total_tokens", tokens);
}

static json_t *only_choice(const char *key, json_t *content, const char *finish_reason) {
    return json_pack("[{s:i,s:o,s:n,s:s?}]", "index", 0, key, content, "logprobs", "finish_reason",
                     finish_reason);
}

static void add_chunk(fx_response *response, json_t *asked, json_t *delta,
                      const char *finish_reason) {
    fx_response_event(response, completion(asked, "chat.completion.chunk",
                                           only_choice("delta", delta, finish_reason), NULL));
}

static void stream_completion(json_t *asked, const char *transcript, fx_response *response) {
    add_chunk(response, asked, json_pack("{s:s,s:s}", "role", "assistant", "content", ""), NULL);
    for (const char *rest = transcript; *rest; rest += fx_piece_size(rest))
        add_chunk(response, asked, json_pack("{s:s%}", "content", rest, fx_piece_size(rest)), NULL);
    add_chunk(response, asked, json_object(), "stop");
    if (json_is_true(json_object_get(json_object_get(asked, "stream_options"), "include_usage")))
        fx_response_event(response, completion(asked, "chat.completion.chunk", json_array(),
                                               usage_of(transcript)));
    fx_buffer_printf(&response->body, "data: [DONE]\n\n");
}

static void complete(const fx_request *request, const char *transcript, fx_response *response) {
    json_auto_t *asked = json_loadb(request->body, request->body_size, JSON_ALLOW_NUL, NULL);
    if (json_array_size(json_object_get(asked, "messages")) == 0) {
        fx_response_refuse(response, 400, "the body is not JSON with a list of \"messages\"");
    } else if (json_is_true(json_object_get(asked, "stream"))) {
        stream_completion(asked, transcript, response);
    } else {
        json_t *message =
            json_pack("{s:s,s:s,s:n}", "role", "assistant", "content", transcript, "refusal");
        fx_response_json(response,
                         completion(asked, "chat.completion",
                                    only_choice("message", message, "stop"), usage_of(transcript)));
    }
    response->carries_transcript = !response->complaint;
}

const fx_endpoint fx_chat_endpoints[] = {
    {"POST", "*/chat/completions", complete},
    {0},
};
