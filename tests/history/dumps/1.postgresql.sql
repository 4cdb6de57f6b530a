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
CREATE TABLE public.timeline (
    match_number bigint NOT NULL,
    "position" integer NOT NULL,
    at timestamp with time zone NOT NULL,
    type text NOT NULL,
    player_id text,
    detail text
);
ALTER TABLE ONLY public.matches ALTER COLUMN number SET DEFAULT nextval('public.matches_number_seq'::regclass);
INSERT INTO public.adjustments VALUES ('default', '1798215550359-0', 0, '2023-11-14 22:13:23+00', 'invalidate', 'elo', 'b8e2d03c30b423c0', 'Zoë', 1516, 1500);
INSERT INTO public.adjustments VALUES ('default', '1798215550359-0', 1, '2023-11-14 22:13:23+00', 'invalidate', 'elo', 'b8e2d03c30b423c0', 'bob', 1484, 1500);
INSERT INTO public.matches VALUES (2, 'default', 'c55c426d4d2b44d4', 'openskill', 'finished', NULL, 'openskill', NULL, true, false, false, NULL, '2023-11-14 22:13:22+00', NULL, '2023-11-14 22:13:22+00', 0, '{"id":"c55c426d4d2b44d4","queue":"openskill","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["tmsJIauEk5NGpZ","yj6wdCyB27zEPy"],"created_at":1700000002.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"tmsJIauEk5NGpZ","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0},{"name":"orange","players":[{"id":"bob","ticket_id":"yj6wdCyB27zEPy","rating":1500,"mu":25.0,"sigma":8.333333333333334}],"win_probability":0.5,"ordinal":0.0}],"rated":true,"board":"openskill","ended_at":1700000002.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1658.1233695884298,"xp":100,"mu":2.6353894931404973,"sigma":-0.2674319197896544},{"player_id":"bob","before":1500.0,"after":1341.8766304115702,"xp":25,"mu":-2.6353894931404973,"sigma":-0.2674319197896544}]}}');
INSERT INTO public.matches VALUES (3, 'default', '64f6a6d6533b325e', 'glicko2', 'finished', NULL, 'glicko2', NULL, true, false, false, NULL, '2023-11-14 22:13:23+00', NULL, '2023-11-14 22:13:23+00', 0, '{"id":"64f6a6d6533b325e","queue":"glicko2","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["LedvguJMxoWzWR","XBrCKkX1PWu1SH"],"created_at":1700000003.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"LedvguJMxoWzWR","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"XBrCKkX1PWu1SH","rating":1500,"deviation":350.0}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"glicko2","ended_at":1700000003.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1662.310895033017,"xp":100,"deviation":-59.68103798208239,"volatility":-3.246276514615176e-7},{"player_id":"bob","before":1500.0,"after":1337.689104966983,"xp":25,"deviation":-59.68103798208239,"volatility":-3.246276514615176e-7}]}}');
INSERT INTO public.matches VALUES (1, 'default', 'b8e2d03c30b423c0', 'elo', 'finished', NULL, 'elo', NULL, true, false, true, NULL, '2023-11-14 22:13:21+00', NULL, '2023-11-14 22:13:21+00', 1, '{"id":"b8e2d03c30b423c0","queue":"elo","status":"finished","player_ids":["Zoë","bob"],"ticket_ids":["yisUjTSVEExKKP","hiSHHcZD4Ft2pd"],"created_at":1700000001.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"yisUjTSVEExKKP","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"bob","ticket_id":"hiSHHcZD4Ft2pd","rating":1500}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000001.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"bob","before":1500.0,"after":1484.0,"xp":25}],"invalidated":true},"timeline":[{"at":1700000003.0,"type":"invalidated","detail":{"by":"mod","reason":"win trading"}}]}');
INSERT INTO public.matches VALUES (5, 'default', '1076b108a5a96b13', 'teams', 'finished', NULL, 'elo', NULL, true, false, false, NULL, '2023-11-14 22:13:24+00', NULL, '2023-11-14 22:13:24+00', 3, '{"id":"1076b108a5a96b13","queue":"teams","status":"finished","player_ids":["Zoë","a","b","c","d"],"ticket_ids":["YK851T64xeTS7j","2Kvl0HfypxSM0m","VVwlyBWyGSp3hH","a1KZyBahaUOgAC","MoOBCIVpO3nEAx"],"created_at":1700000004.0,"teams":[{"name":"blue","players":[{"id":"Zoë","ticket_id":"YK851T64xeTS7j","rating":1500},{"id":"c","ticket_id":"a1KZyBahaUOgAC","rating":1500}],"win_probability":0.5,"ordinal":1500.0},{"name":"orange","players":[{"id":"a","ticket_id":"2Kvl0HfypxSM0m","rating":1500,"state":"left"},{"id":"b","ticket_id":"VVwlyBWyGSp3hH","rating":1500},{"id":"d","ticket_id":"MoOBCIVpO3nEAx","rating":1500,"backfilled":true}],"win_probability":0.5,"ordinal":1500.0}],"rated":true,"board":"elo","ended_at":1700000004.0,"result":{"ranks":[1,2],"changes":[{"player_id":"Zoë","before":1500.0,"after":1516.0,"xp":100},{"player_id":"c","before":1500.0,"after":1516.0,"xp":100},{"player_id":"a","before":1500.0,"after":1484.0},{"player_id":"b","before":1500.0,"after":1484.0,"xp":25},{"player_id":"d","before":1500.0,"after":1500.0,"xp":25}]},"timeline":[{"at":1700000004.0,"type":"player_left","player_id":"a","detail":{"reason":"left"}},{"at":1700000004.0,"type":"backfilled","detail":{"backfill":"f8308a3bba048f7b","player_ids":["d"]}},{"at":1700000004.0,"type":"flagged","player_id":"Zoë","detail":{"kind":"speed","evidence":{"limit":1.5}}}]}');
INSERT INTO public.matches VALUES (6, 'default', 'f8308a3bba048f7b', 'teams', 'finished', 'parent_ended', 'elo', NULL, false, false, false, '1076b108a5a96b13', '2023-11-14 22:13:24+00', NULL, '2023-11-14 22:13:24+00', 0, '{"id":"f8308a3bba048f7b","queue":"teams","status":"finished","player_ids":["d"],"ticket_ids":["MoOBCIVpO3nEAx"],"created_at":1700000004.0,"backfill_of":"1076b108a5a96b13","teams":[{"name":"orange","players":[{"id":"d","ticket_id":"MoOBCIVpO3nEAx","rating":1500,"backfilled":true}],"win_probability":1.0,"ordinal":1500.0}],"rated":false,"board":"elo","ended_at":1700000004.0,"reason":"parent_ended"}');
INSERT INTO public.matchmaker_version VALUES ('1');
INSERT INTO public.seats VALUES (2, 0, 'default', '2023-11-14 22:13:22+00', 'Zoë', 'tmsJIauEk5NGpZ', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1658.1233695884298, 100);
INSERT INTO public.seats VALUES (2, 1, 'default', '2023-11-14 22:13:22+00', 'bob', 'yj6wdCyB27zEPy', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1341.8766304115702, 25);
INSERT INTO public.seats VALUES (3, 0, 'default', '2023-11-14 22:13:23+00', 'Zoë', 'LedvguJMxoWzWR', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1662.310895033017, 100);
INSERT INTO public.seats VALUES (3, 1, 'default', '2023-11-14 22:13:23+00', 'bob', 'XBrCKkX1PWu1SH', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1337.689104966983, 25);
INSERT INTO public.seats VALUES (1, 0, 'default', '2023-11-14 22:13:21+00', 'Zoë', 'yisUjTSVEExKKP', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (1, 1, 'default', '2023-11-14 22:13:21+00', 'bob', 'hiSHHcZD4Ft2pd', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1484, 25);
INSERT INTO public.seats VALUES (5, 0, 'default', '2023-11-14 22:13:24+00', 'Zoë', 'YK851T64xeTS7j', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (5, 1, 'default', '2023-11-14 22:13:24+00', 'c', 'a1KZyBahaUOgAC', 'blue', NULL, false, false, false, 'present', 1500, 0.5, 1, 1500, 1516, 100);
INSERT INTO public.seats VALUES (5, 2, 'default', '2023-11-14 22:13:24+00', 'a', '2Kvl0HfypxSM0m', 'orange', NULL, false, false, false, 'left', 1500, 0.5, 2, 1500, 1484, 0);
INSERT INTO public.seats VALUES (5, 3, 'default', '2023-11-14 22:13:24+00', 'b', 'VVwlyBWyGSp3hH', 'orange', NULL, false, false, false, 'present', 1500, 0.5, 2, 1500, 1484, 25);
INSERT INTO public.seats VALUES (5, 4, 'default', '2023-11-14 22:13:24+00', 'd', 'MoOBCIVpO3nEAx', 'orange', NULL, false, false, true, 'present', 1500, 0.5, 2, 1500, 1500, 25);
INSERT INTO public.seats VALUES (6, 0, 'default', '2023-11-14 22:13:24+00', 'd', 'MoOBCIVpO3nEAx', 'orange', NULL, false, false, true, 'present', 1500, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.timeline VALUES (1, 0, '2023-11-14 22:13:23+00', 'invalidated', NULL, '{"by":"mod","reason":"win trading"}');
INSERT INTO public.timeline VALUES (5, 0, '2023-11-14 22:13:24+00', 'player_left', 'a', '{"reason":"left"}');
INSERT INTO public.timeline VALUES (5, 1, '2023-11-14 22:13:24+00', 'backfilled', NULL, '{"backfill":"f8308a3bba048f7b","player_ids":["d"]}');
INSERT INTO public.timeline VALUES (5, 2, '2023-11-14 22:13:24+00', 'flagged', 'Zoë', '{"kind":"speed","evidence":{"limit":1.5}}');
SELECT pg_catalog.setval('public.matches_number_seq', 6, true);
ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (realm, audit_id, "position");
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_by_id UNIQUE (realm, id, created_at);
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.matchmaker_version
    ADD CONSTRAINT matchmaker_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (match_number, "position");
ALTER TABLE ONLY public.timeline
    ADD CONSTRAINT timeline_pkey PRIMARY KEY (match_number, "position");
CREATE INDEX adjustments_by_player ON public.adjustments USING btree (player_id, realm, at);
CREATE INDEX adjustments_by_time ON public.adjustments USING btree (realm, at);
CREATE INDEX matches_by_end ON public.matches USING btree (realm, ended_at);
CREATE INDEX seats_by_player ON public.seats USING btree (player_id, realm, ended_at, match_number);
