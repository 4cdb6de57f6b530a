SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.adjustments (
    realm text NOT NULL,
    audit_id text NOT NULL,
    "position" integer NOT NULL,
    at timestamp with time zone NOT NULL,
    action text NOT NULL,
    board text NOT NULL,
    match_id text,
    player_id text NOT NULL,
    rating_before double precision,
    rating_after double precision
);
CREATE TABLE public.audit (
    realm text NOT NULL,
    id_ms bigint NOT NULL,
    id_sequence bigint NOT NULL,
    number bigint NOT NULL,
    document text NOT NULL
);
CREATE TABLE public.erasures (
    realm text NOT NULL,
    digest text NOT NULL,
    placeholder text NOT NULL,
    number bigint NOT NULL
);
CREATE TABLE public.ledger (
    realm text NOT NULL,
    number bigint NOT NULL,
    mark bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    cause text NOT NULL,
    match_id text
);
CREATE TABLE public.ledger_changes (
    realm text NOT NULL,
    number bigint NOT NULL,
    "position" integer NOT NULL,
    place text NOT NULL,
    name text NOT NULL,
    old text NOT NULL,
    new text NOT NULL
);
CREATE TABLE public.ledger_values (
    name text NOT NULL,
    realm text NOT NULL,
    place text NOT NULL,
    value text NOT NULL,
    number bigint NOT NULL
);
CREATE TABLE public.matches (
    number bigint NOT NULL,
    realm text NOT NULL,
    id text NOT NULL,
    queue text NOT NULL,
    status text NOT NULL,
    reason text,
    board text,
    region text,
    rated boolean NOT NULL,
    private boolean NOT NULL,
    invalidated boolean NOT NULL,
    backfill_of text,
    created_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone NOT NULL,
    version integer NOT NULL,
    document text NOT NULL
);
CREATE SEQUENCE public.matches_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.matches_number_seq OWNED BY public.matches.number;
CREATE TABLE public.matchmaker_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.realms (
    realm text NOT NULL,
    identity text NOT NULL
);
CREATE TABLE public.seats (
    match_number bigint NOT NULL,
    "position" integer NOT NULL,
    realm text NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    player_id text NOT NULL,
    ticket_id text,
    team text NOT NULL,
    role text,
    bot boolean NOT NULL,
    guest boolean NOT NULL,
    backfilled boolean NOT NULL,
    state text NOT NULL,
    rating bigint NOT NULL,
    win_probability double precision NOT NULL,
    rank integer,
    rating_before double precision,
    rating_after double precision,
    xp bigint
);
CREATE TABLE public.tickets (
    realm text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    id text NOT NULL,
    "position" integer NOT NULL,
    player_id text NOT NULL,
    rating double precision,
    mu double precision,
    sigma double precision,
    queue text NOT NULL,
    status text NOT NULL,
    reason text,
    match_id text,
    waited double precision NOT NULL,
    requeues integer NOT NULL,
    arrival bigint NOT NULL,
    ticket_rating bigint NOT NULL,
    document text
);
CREATE TABLE public.timeline (
    match_number bigint NOT NULL,
    "position" integer NOT NULL,
    at timestamp with time zone NOT NULL,
    type text NOT NULL,
    player_id text,
    detail text
);
ALTER TABLE ONLY public.matches ALTER COLUMN number SET DEFAULT nextval('public.matches_number_seq'::regclass);
INSERT INTO public.adjustments VALUES ('default', '1798881770555-0', 0, '2023-11-14 22:13:23+00', 'invalidate', 'elo', '8709859cf4e33a22', 'Zoë', 1516, 1500);
INSERT INTO public.adjustments VALUES ('default', '1798881770555-0', 1, '2023-11-14 22:13:23+00', 'invalidate', 'elo', '8709859cf4e33a22', 'bob', 1484, 1500);
INSERT INTO public.adjustments VALUES ('default', '1798881770729-0', 0, '2023-11-14 22:13:24+00', 'erase_rating', 'elo', NULL, 'erased-cUUaY4GZlIHW33', 1484, 1500);
INSERT INTO public.audit VALUES ('default', 1798881770555, 0, 6, '{"at":1700000003.000,"action":"invalidate","by":"mod","reason":"win trading","subject":"8709859cf4e33a22","details":{},"match_id":"8709859cf4e33a22","board":"elo","ranks":[1,2],"changes":[{"player_id":"Zoë","before":{"rating":1516.0,"mu":null,"sigma":null,"games":1,"xp":100},"after":{"rating":1500.0,"mu":null,"sigma":null,"games":0,"xp":0}},{"player_id":"bob","before":{"rating":1484.0,"mu":null,"sigma":null,"games":1,"xp":25},"after":{"rating":1500.0,"mu":null,"sigma":null,"games":0,"xp":0}}]}');
INSERT INTO public.audit VALUES ('default', 1798881770729, 0, 10, '{"at":1700000004.0,"action":"erase_rating","by":"","reason":"","subject":"erased-cUUaY4GZlIHW33","details":{},"match_id":"","board":"elo","ranks":[],"changes":[{"player_id":"erased-cUUaY4GZlIHW33","before":{"rating":1484.0,"mu":null,"sigma":null,"games":1,"xp":25},"after":{"rating":1500.0,"mu":null,"sigma":null,"games":0,"xp":0}}]}');
INSERT INTO public.audit VALUES ('default', 1798881770798, 0, 12, '{"at":1700000004.000,"action":"erase_player","by":"","reason":"","subject":"erased-cUUaY4GZlIHW33","details":{},"match_id":"","board":null,"ranks":[],"changes":[]}');
INSERT INTO public.erasures VALUES ('default', 'ac63748ebc69ff42be703c6fd9b59225', 'erased-cUUaY4GZlIHW33', 11);
INSERT INTO public.ledger VALUES ('default', 1, -4735548657892181819, '2023-11-14 22:13:21+00', 'start', NULL);
INSERT INTO public.ledger VALUES ('default', 2, 3912646791352916170, '2023-11-14 22:13:21+00', 'start_ended', NULL);
INSERT INTO public.ledger VALUES ('default', 3, 2949008854068482293, '2023-11-14 22:13:21+00', 'result', '8709859cf4e33a22');
INSERT INTO public.ledger VALUES ('default', 4, 2237177380636877773, '2023-11-14 22:13:22+00', 'result', '2d3190ab16a6c49e');
INSERT INTO public.ledger VALUES ('default', 5, 2161706355755281648, '2023-11-14 22:13:23+00', 'result', '6cab7978373f7164');
INSERT INTO public.ledger VALUES ('default', 6, 295986434864706701, '2023-11-14 22:13:23+00', 'invalidate', '8709859cf4e33a22');
INSERT INTO public.ledger VALUES ('default', 7, -6988048395114158383, '2023-11-14 22:13:24+00', 'match', NULL);
INSERT INTO public.ledger VALUES ('default', 8, -2516872738268382431, '2023-11-14 22:13:24+00', 'result', '48af8fe043ef9a21');
INSERT INTO public.ledger VALUES ('default', 9, -5204628810867066494, '2023-11-14 22:13:24+00', 'match', '48af8fe043ef9a21');
INSERT INTO public.ledger VALUES ('default', 10, -5703783203826627471, '2023-11-14 22:13:24+00', 'erase_rating', NULL);
INSERT INTO public.ledger VALUES ('default', 11, -8266773486145059966, '2023-11-14 22:13:24+00', 'erasure', NULL);
INSERT INTO public.ledger VALUES ('default', 12, -904273485707089693, '2023-11-14 22:13:24+00', 'erase_player', NULL);
INSERT INTO public.ledger_changes VALUES ('default', 1, 0, 'meta', 'config', '', '{"queues":{"elo":{"rating":"elo"},"openskill":{"rating":"openskill"},"glicko2":{"rating":"glicko2"},"teams":{"team_size":2,"rating":"elo","joins_per_minute":99,"backfill":true,"quit_penalty":9.0},"checked":{"rating":"elo","accept_within":10.0}},"ratings":{"elo":{},"openskill":{"model":"openskill"},"glicko2":{"model":"glicko2"}},"ladders":{"aim":{"arenas":[{"name":"pit","ct":[[0.0,0.0,0.0]],"t":[[0.0,900.0,0.0]]}],"rating":"elo"}},"penalties":{"decline":[60.0],"leave":[60.0]},"retention":100.0}');
INSERT INTO public.ledger_changes VALUES ('default', 1, 1, 'meta', 'retired', '', '{}');
INSERT INTO public.ledger_changes VALUES ('default', 1, 2, 'meta', 'states', '', '{}');
INSERT INTO public.ledger_changes VALUES ('default', 1, 3, 'meta', 'lineage', '', 'ecg7TqppoTVxZt');
INSERT INTO public.ledger_changes VALUES ('default', 2, 0, 'meta', 'lineage', '', 'ecg7TqppoTVxZt');
INSERT INTO public.ledger_changes VALUES ('default', 3, 1, 'board:elo', 'Zoë', '', '1516.0			1	100		1700000001000			1700000001000');
INSERT INTO public.ledger_changes VALUES ('default', 3, 2, 'board:elo', 'bob', '', '1484.0			1	25		1700000001000			1700000001000');
INSERT INTO public.ledger_changes VALUES ('default', 4, 1, 'board:openskill', 'Zoë', '', '1658.1233695884298	27.635389493140497	8.06590141354368	1	100		1700000002000			1700000002000');
INSERT INTO public.ledger_changes VALUES ('default', 4, 2, 'board:openskill', 'bob', '', '1341.8766304115702	22.364610506859503	8.06590141354368	1	25		1700000002000			1700000002000');
INSERT INTO public.ledger_changes VALUES ('default', 5, 1, 'board:glicko2', 'Zoë', '', '1662.310895033017		290.3189620179176	1	100	0.059999675372348536	1700000003000			1700000003000');
INSERT INTO public.ledger_changes VALUES ('default', 5, 2, 'board:glicko2', 'bob', '', '1337.689104966983		290.3189620179176	1	25	0.059999675372348536	1700000003000			1700000003000');
INSERT INTO public.ledger_changes VALUES ('default', 6, 1, 'board:elo', 'Zoë', '1516.0			1	100		1700000001000			1700000001000', '1500.0			0	0		1700000001000			1700000001000');
INSERT INTO public.ledger_changes VALUES ('default', 6, 2, 'board:elo', 'bob', '1484.0			1	25		1700000001000			1700000001000', '1500.0			0	0		1700000001000			1700000001000');
INSERT INTO public.ledger_changes VALUES ('default', 7, 0, 'notes:quit', 'a', '', '1700000013000	1700000013000');
INSERT INTO public.ledger_changes VALUES ('default', 7, 1, 'notes:offences', 'a', '', '1700086404000	0 1 1700000004000 1700000064000	48af8fe043ef9a21	0 0 0 0');
INSERT INTO public.ledger_changes VALUES ('default', 8, 2, 'board:elo', 'Zoë', '1500.0			0	0		1700000001000			1700000001000', '1516.0			1	100		1700000004000			1700000001000');
INSERT INTO public.ledger_changes VALUES ('default', 8, 3, 'board:elo', 'a', '', '1500.0			1	0		1700000004000			1700000004000');
INSERT INTO public.ledger_changes VALUES ('default', 8, 5, 'board:elo', 'c', '', '1484.0			1	25		1700000004000			1700000004000');
INSERT INTO public.ledger_changes VALUES ('default', 8, 6, 'board:elo', 'd', '', '1500.0			1	100		1700000004000			1700000004000');
INSERT INTO public.ledger_changes VALUES ('default', 8, 4, 'board:elo', 'erased-cUUaY4GZlIHW33', '', '1484.0			1	25		1700000004000			1700000004000');
INSERT INTO public.ledger_changes VALUES ('default', 10, 0, 'board:elo', 'erased-cUUaY4GZlIHW33', '1484.0			1	25		1700000004000			1700000004000', '');
INSERT INTO public.ledger_values VALUES ('config', 'default', 'meta', '{"queues":{"elo":{"rating":"elo"},"openskill":{"rating":"openskill"},"glicko2":{"rating":"glicko2"},"teams":{"team_size":2,"rating":"elo","joins_per_minute":99,"backfill":true,"quit_penalty":9.0},"checked":{"rating":"elo","accept_within":10.0}},"ratings":{"elo":{},"openskill":{"model":"openskill"},"glicko2":{"model":"glicko2"}},"ladders":{"aim":{"arenas":[{"name":"pit","ct":[[0.0,0.0,0.0]],"t":[[0.0,900.0,0.0]]}],"rating":"elo"}},"penalties":{"decline":[60.0],"leave":[60.0]},"retention":100.0}', 1);
INSERT INTO public.ledger_values VALUES ('lineage', 'default', 'meta', 'ecg7TqppoTVxZt', 2);
INSERT INTO public.ledger_values VALUES ('retired', 'default', 'meta', '{}', 1);
INSERT INTO public.ledger_values VALUES ('states', 'default', 'meta', '{}', 1);
INSERT INTO public.ledger_values VALUES ('history:1', 'default', 'configs', '{"queues":{"elo":{"rating":"elo"},"openskill":{"rating":"openskill"},"glicko2":{"rating":"glicko2"},"teams":{"team_size":2,"rating":"elo","joins_per_minute":99,"backfill":true,"quit_penalty":9.0},"checked":{"rating":"elo","accept_within":10.0}},"ratings":{"elo":{},"openskill":{"model":"openskill"},"glicko2":{"model":"glicko2"}},"ladders":{"aim":{"arenas":[{"name":"pit","ct":[[0.0,0.0,0.0]],"t":[[0.0,900.0,0.0]]}],"rating":"elo"}},"penalties":{"decline":[60.0],"leave":[60.0]},"retention":100.0}', 1);
INSERT INTO public.ledger_values VALUES ('Zoë', 'default', 'board:openskill', '1658.1233695884298	27.635389493140497	8.06590141354368	1	100		1700000002000			1700000002000', 4);
INSERT INTO public.ledger_values VALUES ('bob', 'default', 'board:openskill', '1341.8766304115702	22.364610506859503	8.06590141354368	1	25		1700000002000			1700000002000', 4);
INSERT INTO public.ledger_values VALUES ('Zoë', 'default', 'board:glicko2', '1662.310895033017		290.3189620179176	1	100	0.059999675372348536	1700000003000			1700000003000', 5);
INSERT INTO public.ledger_values VALUES ('bob', 'default', 'board:elo', '1500.0			0	0		1700000001000			1700000001000', 6);
INSERT INTO public.ledger_values VALUES ('bob', 'default', 'board:glicko2', '1337.689104966983		290.3189620179176	1	25	0.059999675372348536	1700000003000			1700000003000', 5);
INSERT INTO public.ledger_values VALUES ('a', 'default', 'notes:offences', '1700086404000	0 1 1700000004000 1700000064000	48af8fe043ef9a21	0 0 0 0', 7);
INSERT INTO public.ledger_values VALUES ('a', 'default', 'notes:quit', '1700000013000	1700000013000', 7);
INSERT INTO public.ledger_values VALUES ('Zoë', 'default', 'board:elo', '1516.0			1	100		1700000004000			1700000001000', 8);
INSERT INTO public.ledger_values VALUES ('a', 'default', 'board:elo', '1500.0			1	0		1700000004000			1700000004000', 8);
INSERT INTO public.ledger_values VALUES ('c', 'default', 'board:elo', '1484.0			1	25		1700000004000			1700000004000', 8);
INSERT INTO public.ledger_values VALUES ('d', 'default', 'board:elo', '1500.0			1	100		1700000004000			1700000004000', 8);
INSERT INTO public.ledger_values VALUES ('history', 'default', 'configs', '[{"version":1,"at":1700000000.0,"by":"","reason":"","changes":["queues.elo: added","queues.openskill: added","queues.glicko2: added","queues.teams: added","queues.checked: added","ratings.elo: added","ratings.openskill: added","ratings.glicko2: added","ladders.aim: added","penalties: null -> {\"decline\":[60.0],\"leave\":[60.0],\"forgive_after\":86400.0}","retention: 3600.0 -> 100.0"]}]', 11);
INSERT INTO public.matches VALUES (2, 'default', '2d3190ab16a6c49e', 'openskill', 'finished', NULL, 'openskill', NULL, true, false, false, NULL, '2023-11-14 22:13:22+00', NULL, '2023-11-14 22:13:22+00', 0, '{"id":"2d3190ab16a6c49e","queue":"openskill","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["mBIHYjbV8SrSUE","8rMdErWpLRL75W"],"created_at":1700000002.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"mBIHYjbV8SrSUE","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0},{"name":"orange","players":[{"id":"bob","ticket_id":"8rMdErWpLRL75W","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0}],"rated":true,"board":"openskill","ended_at":1700000002.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1658.1233695884298,"xp":100,"mu_change":2.6353894931404973,"sigma_change":-0.2674319197896544},{"player_id":"bob","before":1500.0,"after":1341.8766304115702,"xp":25,"mu_change":-2.6353894931404973,"sigma_change":-0.2674319197896544}]}}');
INSERT INTO public.matches VALUES (5, 'default', '6cab7978373f7164', 'glicko2', 'finished', NULL, 'glicko2', NULL, true, false, false, NULL, '2023-11-14 22:13:23+00', NULL, '2023-11-14 22:13:23+00', 0, '{"id":"6cab7978373f7164","queue":"glicko2","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["AReQcZC7SyCxSr","GIeZcOxQC78LP0"],"created_at":1700000003.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"AReQcZC7SyCxSr","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"GIeZcOxQC78LP0","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"glicko2","ended_at":1700000003.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1662.310895033017,"xp":100,"deviation_change":-59.68103798208239,"volatility_change":-3.246276514615176e-7},{"player_id":"bob","before":1500.0,"after":1337.689104966983,"xp":25,"deviation_change":-59.68103798208239,"volatility_change":-3.246276514615176e-7}]}}');
INSERT INTO public.matches VALUES (1, 'default', '8709859cf4e33a22', 'elo', 'finished', NULL, 'elo', NULL, true, false, true, NULL, '2023-11-14 22:13:21+00', NULL, '2023-11-14 22:13:21+00', 1, '{"id":"8709859cf4e33a22","queue":"elo","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["APvSC1ZYP6sNnm","HhJoKQT2JrY3v8"],"created_at":1700000001.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"APvSC1ZYP6sNnm","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"HhJoKQT2JrY3v8","rating":1500}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000001.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"bob","before":1500.0,"after":1484.0,"xp":25}],"invalidated":true},"timeline":[{"at":1700000003.0,"type":"invalidated","detail":{"by":"mod","reason":"win trading"}}]}');
INSERT INTO public.matches VALUES (8, 'default', '3950ca0bcce46a15', 'teams', 'finished', 'parent_ended', 'elo', NULL, false, false, false, '48af8fe043ef9a21', '2023-11-14 22:13:24+00', NULL, '2023-11-14 22:13:24+00', 0, '{"id":"3950ca0bcce46a15","queue":"teams","status":"finished","player_ids":["d"],"ticket_ids":["yl2lbQh203oxKI"],"created_at":1700000004.0,"backfill_of":"48af8fe043ef9a21","teams":[{"name":"blue","players":[{"id":"d","ticket_id":"yl2lbQh203oxKI","rating":1500,"backfilled":true}],"win_probability":1.0,"ordinal":1500.0}],"rated":false,"board":"elo","ended_at":1700000004.0,"reason":"parent_ended"}');
INSERT INTO public.matches VALUES (9, 'default', '48af8fe043ef9a21', 'teams', 'finished', NULL, 'elo', NULL, true, false, false, NULL, '2023-11-14 22:13:24+00', NULL, '2023-11-14 22:13:24+00', 4, '{"id":"48af8fe043ef9a21","queue":"teams","status":"finished","player_ids":["Zoë","a","erased-cUUaY4GZlIHW33","c","d"],"ticket_ids":["a9lDQfEmFm6j7R","xxRr5e4cmAfCrN","erased-cUUaY4GZlIHW33","lWhR1UqYMLI34Y","yl2lbQh203oxKI"],"created_at":1700000004.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"a9lDQfEmFm6j7R","rating":1500},{"id":"a","ticket_id":"xxRr5e4cmAfCrN","rating":1500,"state":"left"},{"id":"d","ticket_id":"yl2lbQh203oxKI","rating":1500,"backfilled":true}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"erased-cUUaY4GZlIHW33","ticket_id":"erased-cUUaY4GZlIHW33","rating":1500},{"id":"c","ticket_id":"lWhR1UqYMLI34Y","rating":1500}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000004.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"a","before":1500.0,"after":1500.0},{"player_id":"d","before":1500.0,"after":1500.0,"xp":100},{"player_id":"erased-cUUaY4GZlIHW33","before":1500.0,"after":1484.0,"xp":25},{"player_id":"c","before":1500.0,"after":1484.0,"xp":25}]},"timeline":[{"at":1700000004.0,"type":"player_left","player_id":"a","detail":{"reason":"left"}},{"at":1700000004.0,"type":"backfilled","detail":{"backfill":"3950ca0bcce46a15","player_ids":["d"]}},{"at":1700000004.0,"type":"flagged","player_id":"Zoë","detail":{"kind":"speed","evidence":{"limit":1.5}}},{"at":1700000004.0,"type":"player_erased","player_id":"erased-cUUaY4GZlIHW33"}]}');
INSERT INTO public.matchmaker_version VALUES ('2');
INSERT INTO public.realms VALUES ('default', '4bbfUFraLoCn6k');
INSERT INTO public.seats VALUES (2, 0, 'default', '2023-11-14 22:13:22+00', 'Zoë', 'mBIHYjbV8SrSUE', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1658.1233695884298, 100);
INSERT INTO public.seats VALUES (2, 1, 'default', '2023-11-14 22:13:22+00', 'bob', '8rMdErWpLRL75W', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1341.8766304115702, 25);
INSERT INTO public.seats VALUES (5, 0, 'default', '2023-11-14 22:13:23+00', 'Zoë', 'AReQcZC7SyCxSr', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1662.310895033017, 100);
INSERT INTO public.seats VALUES (5, 1, 'default', '2023-11-14 22:13:23+00', 'bob', 'GIeZcOxQC78LP0', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1337.689104966983, 25);
INSERT INTO public.seats VALUES (1, 0, 'default', '2023-11-14 22:13:21+00', 'Zoë', 'APvSC1ZYP6sNnm', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (1, 1, 'default', '2023-11-14 22:13:21+00', 'bob', 'HhJoKQT2JrY3v8', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1484, 25);
INSERT INTO public.seats VALUES (8, 0, 'default', '2023-11-14 22:13:24+00', 'd', 'yl2lbQh203oxKI', 'blue', NULL, false, false, true, 'present', 1500, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.seats VALUES (9, 0, 'default', '2023-11-14 22:13:24+00', 'Zoë', 'a9lDQfEmFm6j7R', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (9, 1, 'default', '2023-11-14 22:13:24+00', 'a', 'xxRr5e4cmAfCrN', 'blue', NULL, false, false, false, 'left', 1500, 0.5, 1, 1500, 1500, 0);
INSERT INTO public.seats VALUES (9, 2, 'default', '2023-11-14 22:13:24+00', 'd', 'yl2lbQh203oxKI', 'blue', NULL, false, false, true, 'present', 1500, 0.5, 1, 1500, 1500, 100);
INSERT INTO public.seats VALUES (9, 3, 'default', '2023-11-14 22:13:24+00', 'erased-cUUaY4GZlIHW33', 'erased-cUUaY4GZlIHW33', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1484, 25);
INSERT INTO public.seats VALUES (9, 4, 'default', '2023-11-14 22:13:24+00', 'c', 'lWhR1UqYMLI34Y', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1484, 25);
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:21+00', 'HhJoKQT2JrY3v8', 0, 'bob', 1500, NULL, NULL, 'elo', 'matched', NULL, '8709859cf4e33a22', 0, 0, 2, 1500, '{"queue":"elo","players":[{"id":"bob"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:21+00', 'APvSC1ZYP6sNnm', 0, 'Zoë', 1500, NULL, NULL, 'elo', 'matched', NULL, '8709859cf4e33a22', 0, 0, 1, 1500, '{"queue":"elo","players":[{"id":"Zoë"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:22+00', '8rMdErWpLRL75W', 0, 'bob', 1500, 25, 8.333333333333334, 'openskill', 'matched', NULL, '2d3190ab16a6c49e', 0, 0, 4, 1500, '{"queue":"openskill","players":[{"id":"bob"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:22+00', 'mBIHYjbV8SrSUE', 0, 'Zoë', 1500, 25, 8.333333333333334, 'openskill', 'matched', NULL, '2d3190ab16a6c49e', 0, 0, 3, 1500, '{"queue":"openskill","players":[{"id":"Zoë"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:23+00', 'GIeZcOxQC78LP0', 0, 'bob', 1500, NULL, 350, 'glicko2', 'matched', NULL, '6cab7978373f7164', 0, 0, 6, 1500, '{"queue":"glicko2","players":[{"id":"bob"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:23+00', 'AReQcZC7SyCxSr', 0, 'Zoë', 1500, NULL, 350, 'glicko2', 'matched', NULL, '6cab7978373f7164', 0, 0, 5, 1500, '{"queue":"glicko2","players":[{"id":"Zoë"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:24+00', 'a9lDQfEmFm6j7R', 0, 'Zoë', 1500, NULL, NULL, 'teams', 'matched', NULL, '48af8fe043ef9a21', 0, 0, 7, 1500, '{"queue":"teams","players":[{"id":"Zoë"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:24+00', 'xxRr5e4cmAfCrN', 0, 'a', 1500, NULL, NULL, 'teams', 'matched', NULL, '48af8fe043ef9a21', 0, 0, 8, 1500, '{"queue":"teams","players":[{"id":"a"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:24+00', 'lWhR1UqYMLI34Y', 0, 'c', 1500, NULL, NULL, 'teams', 'matched', NULL, '48af8fe043ef9a21', 0, 0, 10, 1500, '{"queue":"teams","players":[{"id":"c"}]}');
INSERT INTO public.tickets VALUES ('default', '2023-11-14 22:13:24+00', 'yl2lbQh203oxKI', 0, 'd', 1500, NULL, NULL, 'teams', 'matched', NULL, '3950ca0bcce46a15', 0, 0, 11, 1500, '{"queue":"teams","players":[{"id":"d"}]}');
INSERT INTO public.timeline VALUES (1, 0, '2023-11-14 22:13:23+00', 'invalidated', NULL, '{"by":"mod","reason":"win trading"}');
INSERT INTO public.timeline VALUES (9, 0, '2023-11-14 22:13:24+00', 'player_left', 'a', '{"reason":"left"}');
INSERT INTO public.timeline VALUES (9, 1, '2023-11-14 22:13:24+00', 'backfilled', NULL, '{"backfill":"3950ca0bcce46a15","player_ids":["d"]}');
INSERT INTO public.timeline VALUES (9, 2, '2023-11-14 22:13:24+00', 'flagged', 'Zoë', '{"kind":"speed","evidence":{"limit":1.5}}');
INSERT INTO public.timeline VALUES (9, 3, '2023-11-14 22:13:24+00', 'player_erased', 'erased-cUUaY4GZlIHW33', NULL);
SELECT pg_catalog.setval('public.matches_number_seq', 9, true);
ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (realm, audit_id, "position");
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (realm, id_ms, id_sequence);
ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (realm, digest);
ALTER TABLE ONLY public.ledger_changes
    ADD CONSTRAINT ledger_changes_pkey PRIMARY KEY (realm, number, "position");
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (realm, number);
ALTER TABLE ONLY public.ledger_values
    ADD CONSTRAINT ledger_values_pkey PRIMARY KEY (name, realm, place);
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_by_id UNIQUE (realm, id, created_at);
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.matchmaker_version
    ADD CONSTRAINT matchmaker_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.realms
    ADD CONSTRAINT realms_pkey PRIMARY KEY (realm);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (match_number, "position");
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (realm, created_at, id, "position");
ALTER TABLE ONLY public.timeline
    ADD CONSTRAINT timeline_pkey PRIMARY KEY (match_number, "position");
CREATE INDEX adjustments_by_player ON public.adjustments USING btree (player_id, realm, at);
CREATE INDEX adjustments_by_time ON public.adjustments USING btree (realm, at);
CREATE INDEX ledger_by_time ON public.ledger USING btree (realm, at);
CREATE INDEX ledger_changes_by_name ON public.ledger_changes USING btree (name);
CREATE INDEX ledger_values_by_number ON public.ledger_values USING btree (realm, number);
CREATE INDEX matches_by_end ON public.matches USING btree (realm, ended_at);
CREATE INDEX seats_by_player ON public.seats USING btree (player_id, realm, ended_at, match_number);
CREATE INDEX tickets_by_player ON public.tickets USING btree (player_id, realm, created_at);
