#nullable enable
using System;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using System.Xml;

namespace RedisMatchmaker
{
    /// <summary>One player's connection to the matchmaker, with a token for their ticket or their lobby.</summary>
    /// <remarks>
    /// No await here leaves the caller's synchronization context. So what is called from Unity's main thread
    /// calls back on it.
    /// </remarks>
    public sealed class MatchmakerClient
    {
        private const double FirstPauseSeconds = 0.2, LongestPauseSeconds = 5;
        private const int Connections = 8;

        // The server writes every 15 s, so a longer silence is a connection that died unnoticed.
        private static readonly TimeSpan LongestSilence = TimeSpan.FromSeconds(45);
        private static readonly HttpClient Http =
            new HttpClient { Timeout = System.Threading.Timeout.InfiniteTimeSpan };

        private readonly string _baseUrl;
        private readonly Func<Task<string>> _getToken;
        private readonly Random _jitter = new Random(Guid.NewGuid().GetHashCode());
        private string? _token;

        /// <param name="baseUrl">Such as https://mm.example.com, without /v1.</param>
        /// <param name="playerId">The player whom the token is for.</param>
        /// <param name="getToken">Asks your backend for a token: at first, and whenever one is refused.</param>
        public MatchmakerClient(string baseUrl, string playerId, Func<Task<string>> getToken)
        {
            _baseUrl = baseUrl.TrimEnd('/');
            PlayerId = playerId;
            _getToken = getToken;
        }

        /// <summary>While following: false when the matchmaker cannot be reached, and true when it is back.</summary>
        public event Action<bool>? ConnectionChanged;

        public string PlayerId { get; }
        /// <summary>How often a call is tried again while the matchmaker is away. Following never gives up.</summary>
        public int Retries { get; set; } = 4;
        /// <summary>How long one try may take, with the whole of its reply.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        public TicketClient Ticket(string id) => new TicketClient(this, id);

        public LobbyClient Lobby(string id) => new LobbyClient(this, id);

        /// <summary>Every route that a token opens is safe to repeat.</summary>
        internal async Task<Json> CallAsync(HttpMethod method, string path, Json body, CancellationToken stop)
        {
            for (var failures = 0; ; failures++)
            {
                try
                {
                    using var response = await OpenAsync(method, path, body, whole: true, stop);
                    var text = await response.Content.ReadAsStringAsync();
                    return await Within(Timeout, _ => Task.FromResult(Json.Parse(text)), stop);
                }
                // A long wait is the caller's to decide on.
                catch (MatchmakerException error)
                    when (error.IsTransient && failures < Retries && error.RetryAfter <= LongestPauseSeconds)
                {
                    await BackOffAsync(failures, error.RetryAfter, stop);
                }
            }
        }

        /// <summary>Hands over each frame's name and data until <paramref name="isLast"/> says so.</summary>
        /// <remarks>Each connection opens with the whole state, so a new one needs no replay.</remarks>
        internal async Task FollowAsync(string path, Func<string, Json, bool> isLast, CancellationToken stop)
        {
            var connected = true;
            void Tell(bool now)
            {
                if (connected != now)
                {
                    ConnectionChanged?.Invoke(now);
                }
                connected = now;
            }

            for (var failures = 0; ; failures++)
            {
                double retryAfter = 0;
                try
                {
                    using var response = await OpenAsync(HttpMethod.Get, path + "/events", default, whole: false, stop);
                    var body = await Within(Timeout, _ => response.Content.ReadAsStreamAsync(), stop);
                    var lines = new StreamReader(body);
                    string name = "", data = "";
                    while (await Within(LongestSilence, _ => lines.ReadLineAsync(), stop) is string line)
                    {
                        name = line.StartsWith("event: ", StringComparison.Ordinal) ? line.Substring(7) : name;
                        data = line.StartsWith("data: ", StringComparison.Ordinal) ? line.Substring(6) : data;
                        // Only a blank line shows that a frame is whole.
                        if (line.Length == 0 && data.Length > 0)
                        {
                            failures = 0;
                            Tell(true);
                            if (isLast(name, Json.Parse(data)))
                            {
                                return;
                            }
                            data = "";
                        }
                    }
                }
                catch (MatchmakerException error) when (error.IsTransient)
                {
                    retryAfter = error.RetryAfter;
                }
                // One broken connection is no news. A second in a row is.
                Tell(failures == 0);
                await BackOffAsync(failures, retryAfter, stop);
            }
        }

        private async Task<HttpResponseMessage> OpenAsync(
            HttpMethod method, string path, Json body, bool whole, CancellationToken stop)
        {
            var url = new Uri(_baseUrl + path);
            // Mono allows two connections to a host, and streams would hold both.
            var host = ServicePointManager.FindServicePoint(url);
            host.ConnectionLimit = Math.Max(host.ConnectionLimit, Connections);
            var until = whole ? HttpCompletionOption.ResponseContentRead : HttpCompletionOption.ResponseHeadersRead;
            for (var renewed = false; ; renewed = true)
            {
                var token = _token ??= await Within(Timeout, _ => _getToken(), stop);
                using var request = new HttpRequestMessage(method, url);
                request.Headers.Authorization = new AuthenticationHeaderValue("Bearer", token);
                if (!body.IsNull)
                {
                    request.Content = new StringContent(body.ToString(), Encoding.UTF8, "application/json");
                }
                var response = await Within(Timeout, late => Http.SendAsync(request, until, late), stop);
                if (response.IsSuccessStatusCode)
                {
                    return response;
                }
                using (response)
                {
                    if (response.StatusCode != HttpStatusCode.Unauthorized || renewed)
                    {
                        var text = await Within(Timeout, _ => response.Content.ReadAsStringAsync(), stop);
                        throw RefusalIn(response, text);
                    }
                    _token = null;
                }
            }
        }

        private static MatchmakerException RefusalIn(HttpResponseMessage response, string text)
        {
            Json problem = default;
            try
            {
                problem = Json.Parse(text);
            }
            catch (Exception error) when (error is XmlException || error is InvalidOperationException)
            {
                // A proxy in front of the matchmaker answers in its own words.
            }
            var status = (int)response.StatusCode;
            return new MatchmakerException(
                problem["code"].Text ?? (status == 429 ? "rate_limited" : status >= 502 ? "unavailable" : "error"),
                problem["message"].Text ?? $"HTTP {status}",
                problem["retry_after"].Number ?? response.Headers.RetryAfter?.Delta?.TotalSeconds ?? 0);
        }

        /// <summary>Turns lateness and broken replies into unavailable, even where a read ignores a cancel.</summary>
        private static async Task<T> Within<T>(
            TimeSpan time, Func<CancellationToken, Task<T>> start, CancellationToken stop)
        {
            using var late = CancellationTokenSource.CreateLinkedTokenSource(stop);
            var givenUp = new TaskCompletionSource<T>();
            using var watch = late.Token.Register(() => givenUp.TrySetCanceled());
            late.CancelAfter(time);
            try
            {
                var work = start(late.Token);
                // Work that is given up on fails later, which Unity would log unless it is observed.
                _ = work.ContinueWith(failed => failed.Exception, CancellationToken.None,
                    TaskContinuationOptions.OnlyOnFaulted, TaskScheduler.Default);
                var result = await await Task.WhenAny(work, givenUp.Task);
                stop.ThrowIfCancellationRequested();
                return result;
            }
            catch (Exception error) when (error is HttpRequestException || error is IOException
                || error is WebException || error is XmlException || error is OperationCanceledException)
            {
                stop.ThrowIfCancellationRequested();
                throw new MatchmakerException("unavailable", "the matchmaker did not answer", cause: error);
            }
        }

        /// <summary>Waits longer after each failure, with jitter, so that clients do not return at once.</summary>
        private Task BackOffAsync(int failures, double atLeast, CancellationToken stop)
        {
            var pause = Math.Min(FirstPauseSeconds * Math.Pow(2, failures), LongestPauseSeconds);
            return Task.Delay(TimeSpan.FromSeconds(atLeast + (pause * (1 + _jitter.NextDouble()) / 2)), stop);
        }
    }
}
