/* The programs of a project under test. Any further argument only marks the process.
 *
 *   app hang     never ends
 *   app leave    starts an `app hang` that keeps its streams, and ends
 *   app serve    does the same, and then answers 200 on $PORT of loopback
 *
 * Each `app hang` makes the file ..\started.
 */
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <winsock2.h>

static int serve(void) {
    static const char answer[] = "HTTP/1.0 200 OK\r\n\r\n";
    struct sockaddr_in address = {.sin_family = AF_INET};
    char request[4096];
    WSADATA unused;

    WSAStartup(MAKEWORD(2, 2), &unused);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(atoi(getenv("PORT")));
    SOCKET server = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, (struct sockaddr *)&address, sizeof address) || listen(server, 8))
        return 1;
    for (;;) {
        SOCKET client = accept(server, NULL, NULL);
        recv(client, request, sizeof request, 0);
        send(client, answer, sizeof answer - 1, 0);
        closesocket(client);
    }
}

int main(int count, char **words) {
    if (count < 2)
        return 2;
    if (!strcmp(words[1], "hang")) {
        fclose(fopen("..\\started", "w"));
        Sleep(INFINITE);
    }
    if (_spawnlp(_P_NOWAIT, "app", "app", "hang", words[2], NULL) == -1)
        return 1;
    while (_access("..\\started", 0))
        Sleep(20);
    return strcmp(words[1], "serve") ? 0 : serve();
}
