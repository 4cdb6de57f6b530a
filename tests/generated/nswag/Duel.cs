// A backend that plays a rated duel through NSwag's client, and prints what it saw.
using System.Text.Json;
using System.Text.Json.Serialization;
using Matchmaker;

using var http = new HttpClient { DefaultRequestHeaders = { Authorization = new("Bearer", args[1]) } };
var api = new Client(args[0], http);

var ann = await api.SubmitAsync(TicketOf("ann"));
var batch = (await api.Submit_manyAsync([TicketOf("ann"), TicketOf("bob")])).ToList();
ann = await api.Get_ticketAsync(ann.Id);
await api.Begin_playAsync(ann.Match_id);
var match = await api.ReportAsync(ann.Match_id, new Report { Ranks = new long[] { 1, 2 } });
var winner = match.Teams.First().Players.First().Id;
Console.WriteLine(JsonSerializer.Serialize(new
{
    match = batch[1].Match_id,
    refusal = batch[0].AdditionalProperties["code"],
    created_at = match.Created_at,
    rating = (await api.Get_ratingAsync("ranked", winner)).Rating1,
    events = (await api.Read_eventsAsync()).Count,
    queue = (await api.StatusAsync()).Queues.First().Name,
    changes = (await api.ApplyAsync(await api.Get_configAsync(), dry_run: true)).Changes1,
}));

static Ticket TicketOf(string name) => new()
{
    Queue = "duel",
    Players = [new Player { Id = name, Rtt = new Dictionary<string, double> { ["eu"] = 20.5 } }],
    Attributes = new Dictionary<string, object> { ["build"] = "1.4", ["maps"] = new[] { "pit" }, ["level"] = 7 },
};

namespace Matchmaker
{
    public partial class Client
    {
        // Without this, a field that was never set is sent as null.
        static partial void UpdateJsonSerializerSettings(JsonSerializerOptions settings) =>
            settings.DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull;
    }
}
