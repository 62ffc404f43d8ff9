/* URLs work as the input, and only so. Every address here is this test's own server on loopback. */
#include "fixtures.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static struct {
    int socket;
    const char *url;
    pthread_t thread;
    atomic_int visits;
} server;

/* Serves small files from the current folder. */
static void answer(int client)
{
    static char body[1 << 16];
    char request[2048] = "", name[64] = "", head[128];
    if (recv(client, request, sizeof request - 1, 0) > 0)
        sscanf(request, "GET /%63[a-z0-9.]", name);
    FILE *file = fopen(name, "rb");
    size_t size = file ? fread(body, 1, sizeof body, file) : 0;
    int length = snprintf(head, sizeof head, "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n",
                          file ? "200 OK" : "404 Not Found", size);
    send(client, head, (size_t)length, MSG_NOSIGNAL);
    send(client, body, size, MSG_NOSIGNAL);
    if (file)
        fclose(file);
}

static void *serve(void *unused)
{
    for (int client; (client = accept(server.socket, NULL, NULL)) >= 0; close(client)) {
        server.visits++;
        answer(client);
    }
    return unused;
}

static int start_server(void **state)
{
    (void)state;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    server.socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server.socket < 0 || bind(server.socket, (struct sockaddr *)&address, size) != 0 ||
        listen(server.socket, 8) != 0 ||
        getsockname(server.socket, (struct sockaddr *)&address, &size) != 0)
        return -1;
    server.url = test_format("http://127.0.0.1:%d", ntohs(address.sin_port));
    return pthread_create(&server.thread, NULL, serve, NULL);
}

static int stop_server(void **state)
{
    (void)state;
    shutdown(server.socket, SHUT_RDWR);
    pthread_join(server.thread, NULL);
    return close(server.socket);
}

static const char *write_playlist(const char *path, const char *segment)
{
    return test_write_text(
        path,
        test_format("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n#EXT-X-ENDLIST\n", segment));
}

static void a_url_works_as_the_input(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-c:v libx264 clip.ts");
    write_playlist("list.m3u8", "clip.ts");
    run_ok("%s/list.m3u8 -f invert -o out.mp4", server.url);
    assert_int_equal(count_frames("out.mp4"), 10);
    assert_true(server.visits >= 2);
    assert_contains(assert_exits(run("%s/none.mp4 -o out.mp4", server.url), 1).err, "404");

    char folder[4096];
    write_playlist("local.m3u8", test_format("file:%s/clip.ts", getcwd(folder, sizeof folder)));
    assert_exits(run("%s/local.m3u8 -o stolen.mp4", server.url), 1);
}

static void local_files_cannot_open_the_network(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-c:v libx264 clip.ts -movflags frag_keyframe+empty_moov clip.mp4");
    const char *remote = test_format("%s/clip.ts", server.url);
    const char *const files[] = {
        write_playlist("remote.m3u8", remote),
        write_playlist("crypto.m3u8", test_format("crypto+%s", remote)),
        test_write_text("direct.ffconcat",
                        test_format("ffconcat version 1.0\nfile '%s'\n", remote)),
        test_write_text("nested.ffconcat", "ffconcat version 1.0\nfile remote.m3u8\n"),
        test_write_text(
            "dash.mp4",
            test_format("<?xml version=\"1.0\"?><MPD xmlns=\"urn:mpeg:dash:schema:mpd:2011\" "
                        "profiles=\"urn:mpeg:dash:profile:isoff-on-demand:2011\" type=\"static\" "
                        "mediaPresentationDuration=\"PT1S\"><Period><AdaptationSet "
                        "contentType=\"video\"><Representation id=\"0\" mimeType=\"video/mp4\" "
                        "bandwidth=\"1\"><BaseURL>%s/clip.mp4</BaseURL></Representation>"
                        "</AdaptationSet></Period></MPD>",
                        server.url)),
        test_write_text("dash.ffconcat", "ffconcat version 1.0\nfile dash.mp4\n"),
    };
    server.visits = 0;
    for (size_t i = 0; i < TEST_COUNT(files); i++)
        assert_contains(assert_exits(run("%s -o out.mp4", files[i]), 1).err, files[i]);
    assert_contains(assert_exits(run("remote.m3u8 -o out.mp4"), 1).err, "network");
    assert_exits(run("- -o out.mp4 < remote.m3u8"), 1);
    assert_exits(run("clip.ts -o %s/out.mp4", server.url), 1);
    assert_int_equal(server.visits, 0);

    run_ok("%s -o out.mp4", write_playlist("local.m3u8", "clip.ts"));
    assert_int_equal(count_frames("out.mp4"), 10);
}

int main(void)
{
    unsetenv("http_proxy");
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(a_url_works_as_the_input),
        VIDEO_TEST(local_files_cannot_open_the_network),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
