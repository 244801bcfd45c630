#include "netstub/service.h"

static const fx_endpoint *const services[] = {
    fx_openai_endpoints,
};

void fx_services_answer(const fx_request *request, const char *transcript, fx_response *response) {
    for (size_t i = 0; i < sizeof services / sizeof services[0]; i++) {
        for (const fx_endpoint *endpoint = services[i]; endpoint->path; endpoint++) {
            if (fx_request_matches(request, endpoint->method, endpoint->path)) {
                endpoint->answer(request, transcript, response);
                return;
            }
        }
    }
    fx_response_refuse(response, 404, "no service is known at this path");
}
