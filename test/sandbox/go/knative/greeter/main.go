// Runs in place of Knative's sample image helloworld-go, and answers as that does: any request gets a greeting for TARGET.
package main

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	greeting := "Hello " + cmp.Or(os.Getenv("TARGET"), "World") + "!\n"
	greet := http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) { io.WriteString(response, greeting) })
	go func() { log.Fatal(http.ListenAndServe(":"+os.Getenv("PORT"), greet)) }()

	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	<-stop
}
