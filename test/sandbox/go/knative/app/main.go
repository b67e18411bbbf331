// The sandbox's application. It greets on GET, and remembers the id of each CloudEvent that is posted to it.
//
// With LAST_WORDS it prints them and exits. With CRASH_ONCE, a path in a volume, it exits in its first run and
// takes 40 seconds to start in the next. With REPORT_TO it posts the id of each event to that URL, where it outlives the pod.
// With REPLY_TYPE it answers each event with one of that type and the same id. As a Job of a JobSink it reports its event and ends.
// With FAIL_PERCENT it answers that share of its greetings with 502.
// Under a SinkBinding or a ContainerSource, it sends an event with the id SEND_ID each second.
// It also shows what its container was given: GET /file/<path>, /env/<name>, /header/<name>, and /port/<port>/<path> to ask a sidecar.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"
)

func report(id string) {
	if url := os.Getenv("REPORT_TO"); url != "" {
		if answer, err := http.Post(url+"/"+id, "", nil); err == nil {
			answer.Body.Close()
		}
	}
}

func describeEvent(header http.Header, id, kind string) {
	for name, value := range map[string]string{"Specversion": "1.0", "Id": id, "Type": kind, "Source": "app"} {
		header.Set("Ce-"+name, value)
	}
}

func keepSending(sink, id string) {
	for range time.Tick(time.Second) {
		if request, err := http.NewRequest("POST", sink, nil); err == nil {
			describeEvent(request.Header, id, "app.sent")
			if answer, err := http.DefaultClient.Do(request); err == nil {
				answer.Body.Close()
			}
		}
	}
}

func main() {
	if words := os.Getenv("LAST_WORDS"); words != "" {
		fmt.Println("cannot use", words)
		os.Exit(1)
	}
	if mark := os.Getenv("CRASH_ONCE"); mark != "" {
		if os.Mkdir(mark, 0o700) == nil {
			os.Exit(1)
		}
		time.Sleep(40 * time.Second)
	}

	if text, err := os.ReadFile("/etc/jobsink-event/event"); err == nil {
		var event struct{ ID string }
		json.Unmarshal(text, &event)
		report(event.ID)
		return
	}
	if id := os.Getenv("SEND_ID"); id != "" {
		go keepSending(os.Getenv("K_SINK"), id)
	}

	var lock sync.Mutex
	received := []string{}

	http.HandleFunc("GET /", func(response http.ResponseWriter, _ *http.Request) {
		if percent, _ := strconv.ParseFloat(os.Getenv("FAIL_PERCENT"), 64); 100*rand.Float64() < percent {
			http.Error(response, "the database is gone", http.StatusBadGateway)
			return
		}
		fmt.Fprintf(response, "Hello from %s\n", os.Getenv("K_REVISION"))
	})
	http.Handle("GET /file/", http.StripPrefix("/file", http.FileServer(http.Dir("/"))))
	http.HandleFunc("GET /env/{name}", func(response http.ResponseWriter, request *http.Request) {
		fmt.Fprint(response, os.Getenv(request.PathValue("name")))
	})
	http.HandleFunc("GET /header/{name}", func(response http.ResponseWriter, request *http.Request) {
		fmt.Fprint(response, request.Header.Get(request.PathValue("name")))
	})
	http.HandleFunc("GET /port/{port}/{path...}", func(response http.ResponseWriter, request *http.Request) {
		answer, err := http.Get("http://127.0.0.1:" + request.PathValue("port") + "/" + request.PathValue("path"))
		if err != nil {
			http.Error(response, err.Error(), http.StatusBadGateway)
			return
		}
		defer answer.Body.Close()
		io.Copy(response, answer.Body)
	})
	http.HandleFunc("POST /", func(response http.ResponseWriter, request *http.Request) {
		report(request.Header.Get("Ce-Id"))
		lock.Lock()
		defer lock.Unlock()
		received = append(received, request.Header.Get("Ce-Id"))
		if kind := os.Getenv("REPLY_TYPE"); kind != "" {
			describeEvent(response.Header(), request.Header.Get("Ce-Id"), kind)
			return
		}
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
