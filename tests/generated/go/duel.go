// A backend that plays a rated duel through the generated client, and prints what it saw.
package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"

	"example.com/matchmaker"
)

func must[T any](value T, _ *http.Response, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func ticket(name string) matchmaker.Ticket {
	player := matchmaker.NewPlayer(name)
	player.Rtt = map[string]float64{"eu": 20.5}
	made := matchmaker.NewTicket("duel", []matchmaker.Player{*player})
	made.Attributes = map[string]any{"build": "1.4", "maps": []string{"pit"}, "level": 7}
	return *made
}

func main() {
	settings := matchmaker.NewConfiguration()
	settings.Servers = matchmaker.ServerConfigurations{{URL: os.Args[1]}}
	settings.AddDefaultHeader("Authorization", "Bearer "+os.Args[2])
	api, ctx := matchmaker.NewAPIClient(settings), context.Background()

	ann := must(api.TicketsAPI.Submit(ctx).Ticket(ticket("ann")).Execute())
	batch := must(api.TicketsAPI.SubmitMany(ctx).Ticket([]matchmaker.Ticket{ticket("ann"), ticket("bob")}).Execute())
	ann = must(api.TicketsAPI.GetTicket(ctx, ann.Id).Execute())
	must(api.MatchesAPI.BeginPlay(ctx, ann.GetMatchId()).Execute())
	match := must(api.MatchesAPI.Report(ctx, ann.GetMatchId()).Report(*matchmaker.NewReport([]int64{1, 2})).Execute())
	winner := match.Teams[0].Players[0].Id
	config := must(api.RealmAPI.GetConfig(ctx).Execute())
	seen := map[string]any{
		"match":      batch[1].TicketState.GetMatchId(),
		"refusal":    batch[0].Problem.Code,
		"created_at": match.CreatedAt,
		"rating":     must(api.RatingsAPI.GetRating(ctx, "ranked", winner).Execute()).Rating,
		"events":     len(must(api.EventsAPI.ReadEvents(ctx).Execute())),
		"queue":      must(api.RealmAPI.Status(ctx).Execute()).Queues[0].Name,
		"changes":    must(api.RealmAPI.Apply(ctx).Config(*config).DryRun(true).Execute()).Changes,
	}
	if err := json.NewEncoder(os.Stdout).Encode(seen); err != nil {
		log.Panic(err)
	}
}
