// Usage: sample errgroup/never|errgroup/once COUNT. Prints nanoseconds for each task.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

const limit = 64

var tasks = map[string]func(int) int{
	"errgroup/never": func(id int) int { return id },
	"errgroup/once":  func(id int) int { runtime.Gosched(); return id },
}

func main() {
	runtime.GOMAXPROCS(1)
	work := tasks[os.Args[1]]
	count, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}

	began := time.Now()
	results := make([]int, count)
	var group errgroup.Group
	group.SetLimit(limit)
	for id := range results {
		id := id
		group.Go(func() error {
			results[id] = work(id)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	for id, result := range results {
		if result != id {
			log.Fatal("a result is wrong")
		}
	}
	fmt.Printf("%f\n", float64(time.Since(began).Nanoseconds())/float64(count))
}
