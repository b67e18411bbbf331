// The sandbox's application. It greets on GET, and remembers the id of each CloudEvent that is posted to it.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

func main() {
	var lock sync.Mutex
	received := []string{}

	http.HandleFunc("GET /", func(response http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(response, "Hello from %s\n", os.Getenv("K_REVISION"))
	})
	http.HandleFunc("POST /", func(response http.ResponseWriter, request *http.Request) {
		lock.Lock()
		defer lock.Unlock()
		received = append(received, request.Header.Get("Ce-Id"))
		response.WriteHeader(http.StatusAccepted)
	})
	http.HandleFunc("GET /events", func(response http.ResponseWriter, _ *http.Request) {
		lock.Lock()
		defer lock.Unlock()
		json.NewEncoder(response).Encode(received)
	})
	go func() { log.Fatal(http.ListenAndServe(":"+os.Getenv("PORT"), nil)) }()

	// Knative holds the signal back until queue-proxy has drained, so nothing is left to answer by then.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	<-stop
}
