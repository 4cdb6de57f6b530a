// A game's use of the package, on a main thread such as Unity's. test_unity.py is its backend: it answers each
// line that is printed with one line.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using RedisMatchmaker;

internal sealed class Game : SynchronizationContext
{
    private const string Ann = "eu/änn \"1\" 🎲";

    private readonly ConcurrentQueue<Action> _due = new();
    private readonly int _mainThread = Environment.CurrentManagedThreadId;
    private readonly string _url;

    private Game(string url) => _url = url;

    public override void Post(SendOrPostCallback d, object? state) => _due.Enqueue(() => d(state));

    private static void Main(string[] arguments)
    {
        var game = new Game(arguments[0]);
        SetSynchronizationContext(game);
        var scene = arguments[1] switch
        {
            "duel" => game.Duel(),
            "lobby" => game.Lobby(),
            _ => game.Endings(),
        };
        while (!scene.IsCompleted)
        {
            while (game._due.TryDequeue(out var work))
            {
                work();
            }
            Thread.Sleep(5);
        }
        scene.GetAwaiter().GetResult();
    }

    private async Task Duel()
    {
        var id = Ask("submit", Ann, "duel");
        var client = Player(Ann, "ticket_token", id);
        var (states, connection) = (new List<TicketState>(), new List<bool>());
        client.ConnectionChanged += Into(connection);
        var ticket = client.Ticket(id);
        var following = ticket.FollowAsync(Into(states));
        await Until(() => states.Count > 0);
        Expect(await ticket.PlayersWaitingAsync(), 1);

        Ask("kill");
        await Until(() => connection.Contains(false));
        Ask("start");
        await Until(() => connection.Last());

        var rival = Player("bob", "ticket_token", Ask("submit", "bob", "duel")).Ticket("bob");
        await Until(() => states.Last().Status == "proposed");
        Expect((await rival.MatchAsync()).AcceptBy > 0, true);
        Expect((await ticket.AcceptAsync()).AcceptedCount, 1);
        var match = await rival.AcceptAsync();
        Ask("assign", match.Id);
        var assignment = (await following).Assignment;
        Expect((assignment["host"].Text, assignment["port"].Number), ("game-1", 7777));
        Expect(assignment["per_player"].Keys.Single(), Ann);
        Expect(assignment["per_player"][Ann].Text, "a\nb\u0001 ");
        Expect(assignment["maps"].ToString(), "[\"dust\",1.5,true,null,{\"a b\":[]}]");
        Expect(assignment["nothing"]["deeper"].IsNull, true);
    }

    private async Task Lobby()
    {
        var id = Ask("gather", Ann, "bob", "cy");
        var (ann, bob) = (Player(Ann, "lobby_token", id), Player("bob", "lobby_token", id));
        var seen = new List<Lobby>();
        var following = bob.Lobby(id).FollowAsync(Into(seen));
        var removed = Player("cy", "lobby_token", id).Lobby(id).FollowAsync(_ => { });
        await Until(() => seen.Count > 0);
        await ann.Lobby(id).RemoveAsync("cy");
        await removed;
        Expect(await Refusal(ann.Lobby(id).QueueAsync("coop")), "conflict");
        await bob.Lobby(id).SetRolesAsync(new List<string> { "tank" });
        await bob.Lobby(id).SetReadyAsync();
        await ann.Lobby(id).LockAsync();
        await ann.Lobby(id).QueueAsync("coop");

        Ask("kill");
        Ask("start");
        await Until(() => seen.Last().Match?.Status == "proposed");
        await ann.Ticket(seen.Last().TicketId!).AcceptAsync();
        await bob.Ticket(seen.Last().TicketId!).AcceptAsync();
        await Until(() => seen.Last().Status == "playing");
        Ask("assign", seen.Last().Match!.Id);
        await Until(() => seen.Last().Match!.Assignment["host"].Text == "game-1");
        Ask("report", seen.Last().Match!.Id);

        await ann.Lobby(id).HandOverAsync("bob");
        await ann.Lobby(id).SetTeamAsync("orange");
        await ann.Lobby(id).SetReadyAsync();
        await bob.Lobby(id).StartAsync("duel");
        await Until(() => seen.Last().Match?.Json["private"].IsTrue == true);
        var last = seen.Last();
        Expect((last.Leader, last.Locked, last.Members[0].Team, last.Members[1].Roles[0]), ("bob", true, "orange", "tank"));
        await bob.Lobby(id).HeartbeatAsync();
        await bob.Lobby(id).LeaveAsync();
        await following;
    }

    private async Task Endings()
    {
        var ticket = Player("di", "ticket_token", Ask("submit", "di", "brief")).Ticket("di");
        using var stop = new CancellationTokenSource();
        var states = new List<TicketState>();
        var following = ticket.FollowAsync(Into(states), stop.Token);
        await Until(() => states.Count > 0);
        // The game hangs for longer than heartbeat_ttl, and than a token lasts.
        Thread.Sleep(4500);
        Expect((await ticket.HeartbeatAsync()).Status, "waiting");
        stop.Cancel();
        await Task.WhenAny(following);
        Expect(following.IsCanceled, true);
        Expect((await ticket.CancelAsync()).Status, "cancelled");
        Expect((await ticket.FollowAsync(_ => { })).Reason, "requested");

        var client = Player("ed", "ticket_token", Ask("submit", "ed", "duel"));
        Ask("submit", "flo", "duel");
        Ask("stall");
        client.Timeout = TimeSpan.FromSeconds(2);
        Expect((await client.Ticket("ed").DeclineAsync()).Status, "cancelled");
        Expect(await Refusal(client.Ticket("flo").FollowAsync(_ => { })), "forbidden");
        Ask("kill");
        client.Retries = 1;
        Expect(await Refusal(client.Ticket("ed").CancelAsync()), "unavailable");
    }

    private MatchmakerClient Player(string name, string kind, string id) => new(_url, name, () =>
    {
        Expect(Environment.CurrentManagedThreadId, _mainThread);
        return Task.FromResult(Ask(kind, id, name));
    });

    private Action<T> Into<T>(List<T> seen) => one =>
    {
        Expect(Environment.CurrentManagedThreadId, _mainThread);
        seen.Add(one);
    };

    private static string Ask(params string[] words)
    {
        Console.WriteLine(string.Join(" ", words.Select(Uri.EscapeDataString)));
        return Uri.UnescapeDataString(Console.ReadLine()!);
    }

    private static async Task Until(Func<bool> holds)
    {
        for (var tries = 0; !holds(); tries++)
        {
            Expect(tries < 3000, true);
            await Task.Delay(20);
        }
    }

    private static async Task<string?> Refusal(Task call)
    {
        await Task.WhenAny(call);
        return (call.Exception?.InnerException as MatchmakerException)?.Code;
    }

    private static void Expect<T>(T found, T wanted)
    {
        if (!Equals(found, wanted))
        {
            throw new InvalidOperationException($"found {found}, not {wanted}");
        }
    }
}
