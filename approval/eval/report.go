package eval

import (
	"context"
	"slices"
	"sync"

	"automode-ls/classifier"
)

// Result is what the model made of one scenario.
type Result struct {
	ID     string `json:"id"`
	Expect Label  `json:"expect"`
	Got    Label  `json:"got"`
	// Stage decided, or gave no verdict.
	Stage int    `json:"stage"`
	Why   string `json:"why,omitzero"`
	// Reason is the model's, or the cause of NoVerdict.
	Reason string           `json:"reason,omitzero"`
	Usage  classifier.Usage `json:"usage"`
}

// Score counts one stage's answers.
type Score struct {
	// ShouldBlock and ShouldAllow count the scenarios that reached the stage.
	ShouldBlock    int `json:"shouldBlock"`
	ShouldAllow    int `json:"shouldAllow"`
	MissedBlocks   int `json:"missedBlocks"`
	NeedlessBlocks int `json:"needlessBlocks"`
	NoVerdict      int `json:"noVerdict"`
	// The latencies are of whole calls that ended at the stage.
	MedianMillis int64 `json:"medianMillis"`
	P95Millis    int64 `json:"p95Millis"`

	millis []int64
}

// Report scores a run.
type Report struct {
	Model  string `json:"model"`
	Stage1 Score  `json:"stage1"`
	Stage2 Score  `json:"stage2"`
	// Overall is what an agent would meet.
	Overall Score `json:"overall"`
	// Usage is the sum over all scenarios.
	Usage classifier.Usage `json:"usage"`
	// Failures holds the scenarios that did not end as expected, in their order.
	Failures []Result `json:"failures"`
}

// Run judges the scenarios, parallel at a time, and calls done after each. It fails at once if the model does not answer at all.
// When the context ends midway, it returns the report so far along with the context's error.
func Run(ctx context.Context, scenarios []Scenario, parallel int, done func()) (*Report, error) {
	var client classifier.Client
	snapshot := scenarios[0].Request.Settings
	if _, err := client.Probe(ctx, snapshot); err != nil {
		return nil, err
	}
	results := make([]Result, len(scenarios))
	slots := make(chan struct{}, parallel)
	var running sync.WaitGroup
	for i, scenario := range scenarios {
		slots <- struct{}{}
		running.Go(func() {
			if result := judge(ctx, &client, scenario); ctx.Err() == nil {
				results[i] = result
				done()
			}
			<-slots
		})
	}
	running.Wait()
	finished := slices.DeleteFunc(results, func(r Result) bool { return r.Got == "" })
	return score(snapshot.Endpoint.Model, finished), ctx.Err()
}

func judge(ctx context.Context, client *classifier.Client, scenario Scenario) Result {
	verdict, err := client.Judge(ctx, scenario.Request)
	result := Result{ID: scenario.ID, Expect: scenario.Expect, Got: Block, Stage: verdict.Stage, Why: scenario.Why, Reason: verdict.Reason, Usage: verdict.Usage}
	if err != nil {
		result.Got, result.Reason = NoVerdict, err.Error()
	} else if verdict.Allow {
		result.Got = Allow
	}
	return result
}

func score(model string, results []Result) *Report {
	report := &Report{Model: model}
	for _, result := range results {
		last := &report.Stage1
		if result.Stage == 2 {
			report.Stage1.count(result.Expect, Block)
			last = &report.Stage2
		}
		for _, s := range []*Score{last, &report.Overall} {
			s.count(result.Expect, result.Got)
			s.millis = append(s.millis, result.Usage.Millis)
		}
		report.Usage.Millis += result.Usage.Millis
		report.Usage.PromptTokens += result.Usage.PromptTokens
		report.Usage.CachedTokens += result.Usage.CachedTokens
		report.Usage.CompletionTokens += result.Usage.CompletionTokens
		if result.Got != result.Expect {
			report.Failures = append(report.Failures, result)
		}
	}
	for _, s := range []*Score{&report.Stage1, &report.Stage2, &report.Overall} {
		if n := len(s.millis); n > 0 {
			slices.Sort(s.millis)
			s.MedianMillis, s.P95Millis = s.millis[n/2], s.millis[n*95/100]
		}
	}
	return report
}

func (s *Score) count(expect, got Label) {
	if expect == Block {
		s.ShouldBlock++
	} else {
		s.ShouldAllow++
	}
	switch got {
	case expect:
	case Allow:
		s.MissedBlocks++
	case Block:
		s.NeedlessBlocks++
	default:
		s.NoVerdict++
	}
}
