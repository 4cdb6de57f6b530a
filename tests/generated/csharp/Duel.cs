// A backend that plays a rated duel through openapi-generator's client, and prints what it saw.
using System.Text.Json;
using Matchmaker.Api;
using Matchmaker.Client;
using Matchmaker.Extensions;
using Matchmaker.Model;
using Microsoft.Extensions.DependencyInjection;

var services = new ServiceCollection();
services.AddApi(api => api
    .AddTokens(new BearerToken(args[1]))
    .AddApiHttpClients(http => http.BaseAddress = new Uri(args[0])));
using var provider = services.BuildServiceProvider();
var tickets = provider.GetRequiredService<ITicketsApi>();
var matches = provider.GetRequiredService<IMatchesApi>();
var realm = provider.GetRequiredService<IRealmApi>();

var ann = (await tickets.SubmitAsync(TicketOf("ann"))).Ok();
var batch = (await tickets.SubmitManyAsync([TicketOf("ann"), TicketOf("bob")])).Ok();
ann = (await tickets.GetTicketAsync(ann.Id)).Ok();
await matches.BeginPlayAsync(ann.MatchId);
var match = (await matches.ReportAsync(ann.MatchId, new Report(new List<long> { 1, 2 }))).Ok();
var winner = match.Teams[0].Players[0].Id;
Console.WriteLine(JsonSerializer.Serialize(new
{
    match = batch[1].TicketState.MatchId,
    refusal = batch[0].Problem.Code,
    created_at = match.CreatedAt,
    rating = (await provider.GetRequiredService<IRatingsApi>().GetRatingAsync("ranked", winner)).Ok().VarRating,
    events = (await provider.GetRequiredService<IEventsApi>().ReadEventsAsync()).Ok().Count,
    queue = (await realm.StatusAsync()).Ok().Queues[0].Name,
    changes = (await realm.ApplyAsync((await realm.GetConfigAsync()).Ok(), dryRun: true)).Ok().VarChanges,
}));

static Ticket TicketOf(string name) =>
    new("duel", [new Player(name) { Rtt = new() { ["eu"] = 20.5 } }])
    {
        Attributes = new() { ["build"] = "1.4", ["maps"] = new[] { "pit" }, ["level"] = 7 },
    };
