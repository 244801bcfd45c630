/* The stub as a run has it, stamping and logging every request. It prints its port, and serves
 * until stdin closes. Usage: stub-server EMPTY_FOLDER */
#include "netstub/stub.h"
#include "tests/bench/probe.h"

enum {
    RECORDS = 1 << 18
};

int main(int argc, char **argv) {
    require(argc == 2, "usage: stub-server EMPTY_FOLDER");
    fx_error error = {0};
    fx_link link = {0};
    require(fx_link_create(&link, argv[1], RECORDS, &error), error.message);
    link.control->records_to_prefault = RECORDS;
    fx_link_prefault(&link);
    snprintf(link.control->transcript, FX_TRANSCRIPT_LIMIT, "Hello world.");
    fx_netstub *stub = fx_netstub_create(&link, &error);
    require(stub && fx_netstub_listen_on_loopback(stub, 0, &error) &&
                fx_loop_start_thread(stub->loop, &error),
            error.message);
    printf("%u\n", fx_netstub_port(stub));
    fflush(stdout);
    while (getchar() != EOF) {
    }
    fx_netstub_stop(stub);
    require(fx_log_lost(&link.log) == 0, "the log overflowed, which spared the stub some work");
    fx_link_close(&link);
    return 0;
}
