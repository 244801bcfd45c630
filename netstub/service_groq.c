/* Groq is OpenAI's API under /openai, with models of its own. */
#include "netstub/service.h"

#include <jansson.h>

static json_t *model(const char *id) {
    return json_pack("{s:s,s:s,s:i,s:s}", "id", id, "object", "model", "created", 0, "owned_by",
                     "OpenAI");
}

static void list_models(const fx_request *request, const char *transcript, fx_response *response) {
    (void)request;
    (void)transcript;
    fx_response_json(response,
                     json_pack("{s:s,s:[o,o]}", "object", "list", "data", model("whisper-large-v3"),
                               model("whisper-large-v3-turbo")));
}

const fx_endpoint fx_groq_endpoints[] = {
    {"GET", "*/openai/v1/models", list_models},
    {0},
};
