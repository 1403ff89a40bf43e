"""Every route, who may use it, and what it answers. A route that is not here fails the tests.

A row is a method, an address with ids from benchmarks.made_up.fill, and a status. Bodies are
empty, so a form comes back (200) or the API says what is missing (400).
"""

# The status is an operator's. Strangers and raters are refused, whatever the method.
FOR_OPERATORS = """
POST   /showcase/                                           302
GET    /api/                                                200
GET    /audit/                                              200
POST   /tokens/{token}/revoke/                              302
GET    /runs/                                               200
GET    /runs/{run}/                                         200
POST   /runs/{run}/cancel/                                  302
POST   /runs/{run}/retry/                                   302
GET    /batches/                                            200
GET    /batches/new/                                        200
GET    /batches/{batch}/                                    200
POST   /batches/{batch}/cancel/                             302
POST   /batches/{batch}/retry/                              302
GET    /tasks/                                              200
GET    /policies/                                           200
GET    /policies/new/                                       200
GET    /policies/{policy}/                                  200
GET    /policies/{policy}/checkpoint/                       200
GET    /episodes/                                           200
GET    /episodes/{episode}/                                 200
GET    /episodes/{episode}/video/                           200
GET    /episodes/{episode}/thumbnail/                       200
POST   /episodes/{episode}/delete/                          400
GET    /episodes/import/                                    200
GET    /episodes/import/{import}/                           200
GET    /episodes/describe/                                  200
GET    /studies/                                            200
GET    /studies/new/                                        200
GET    /studies/{study}/                                    200
GET    /studies/{study}/settings/                           200
POST   /studies/{study}/state/                              400
POST   /studies/{draft}/delete/                             302
POST   /studies/{study}/invitations/                        302
POST   /studies/{study}/invitations/{invitation}/revoke/    302
POST   /studies/{study}/retry-videos/                       302
GET    /studies/{study}/payments.csv                        200
GET    /studies/{study}/quality/                            200
GET    /studies/{study}/pairs/                              200
POST   /studies/{study}/gold/                               400
POST   /studies/{study}/teaching/                           302
POST   /studies/{study}/preview/turn/                       400
GET    /studies/{study}/preview/rate/                       200
GET    /studies/pairs/{pair}/                               200
POST   /studies/pairs/{pair}/withhold/                      302
POST   /studies/pairs/{pair}/example/                       302
GET    /studies/pairs/{pair}/left/                          200
POST   /studies/examples/{example}/remove/                  302
GET    /raters/                                             200
GET    /raters/{rater}/                                     200
POST   /raters/{rater}/exclusion/                           302
POST   /raters/{rater}/erasure/                             400
GET    /leaderboard/                                        200
GET    /leaderboard/import/                                 200
GET    /leaderboard/export/                                 200
GET    /leaderboard/export/{export}/                        200
GET    /rewards/                                            200
POST   /rewards/train/                                      302
GET    /rewards/{reward}/                                   200
POST   /rewards/score/{episode}/                            400
POST   /rewards/steering/{study}/                           302
GET    /training/                                           200
GET    /training/evaluate/                                  200
GET    /training/evaluate/{run}/                            404
GET    /training/red-team/                                  200
GET    /training/red-team/{run}/                            404
POST   /episodes/{episode}/audit/                           400
GET    /episodes/audits/{run}/                              404
GET    /episodes/live/{job}/                                200
GET    /training/options/                                   200
GET    /training/hierarchy/                                 200
GET    /training/team/                                      200
GET    /rounds/                                             200
GET    /rounds/new/                                         200
GET    /rounds/{improvement}/                               200
GET    /rounds/{improvement}/report/                        200
GET    /rounds/{improvement}/report.json                    200
POST   /rounds/{improvement}/stop/                          302
POST   /rounds/{improvement}/resume/                        400
POST   /rounds/{improvement}/end/                           302
GET    /training/options/{run}/                             404
GET    /training/flat/                                      200
GET    /ablations/                                          200
GET    /ablations/new/                                      200
GET    /ablations/{ablation}/                               200
POST   /ablations/{ablation}/stop/                          302
POST   /ablations/{ablation}/resume/                        302
GET    /training/clone/                                     200
GET    /training/videos/                                    200
GET    /training/videos/learn/                              200
GET    /training/videos/label/                              200
GET    /training/videos/models/{inverse}/                   200

GET    /api/status/                                         200
GET    /api/metrics/                                        200
GET    /api/overview/                                       200
POST   /api/showcase/                                       202
GET    /api/audit/                                          200
GET    /api/tokens/                                         200
DELETE /api/tokens/{token}/                                 204
GET    /api/runs/                                           200
GET    /api/runs/{run}/                                     200
GET    /api/runs/{run}/curves/                              200
POST   /api/runs/{run}/cancel/                              200
POST   /api/runs/{run}/retry/                               200
GET    /api/tasks/                                          200
GET    /api/tasks/{task}/                                   200
GET    /api/policies/                                       200
GET    /api/policies/{policy}/                              200
GET    /api/policies/{policy}/checkpoint/                   200
GET    /api/batches/                                        200
GET    /api/batches/{batch}/                                200
POST   /api/batches/{batch}/cancel/                         200
POST   /api/batches/{batch}/retry/                          200
GET    /api/episodes/                                       200
GET    /api/episodes/describe/?task=FindCave                200
GET    /api/episodes/{episode}/                             200
GET    /api/episodes/{episode}/timeline/                    200
GET    /api/episodes/{episode}/video/                       200
POST   /api/imports/                                        400
GET    /api/imports/{import}/                               200
GET    /api/studies/                                        200
GET    /api/studies/{study}/                                200
GET    /api/studies/{study}/estimate/                       200
POST   /api/studies/{study}/gold/                           200
POST   /api/studies/{study}/teaching/                       200
GET    /api/studies/{study}/payments/                       200
GET    /api/studies/{study}/quality/                        200
GET    /api/studies/{study}/result/                         400
POST   /api/studies/{study}/retry-videos/                   200
GET    /api/pairs/                                          200
GET    /api/pairs/{pair}/                                   200
GET    /api/judgments/                                      200
GET    /api/judgments/{judgment}/                           200
GET    /api/raters/                                         200
GET    /api/raters/{rater}/                                 200
POST   /api/raters/{rater}/erase/                           400
GET    /api/invitations/                                    200
GET    /api/invitations/{invitation}/                       200
GET    /api/examples/                                       200
GET    /api/examples/{example}/                             200
GET    /api/leaderboard/                                    200
POST   /api/exports/                                        400
GET    /api/exports/{export}/file/                          200
POST   /api/judgment-imports/                               400
GET    /api/reward-models/                                  200
GET    /api/reward-models/{reward}/                         200
GET    /api/reward-models/{reward}/report/                  200
POST   /api/reward-models/{reward}/score/                   400
POST   /api/reward-models/choose-pairs/                     400
POST   /api/reward-models/steering/                         400
GET    /api/inverse-models/                                 200
GET    /api/inverse-models/{inverse}/                       200
GET    /api/inferred-actions/                               200
GET    /api/inferred-actions/{inferred}/                    200
POST   /api/training/discover-options/                      400
POST   /api/training/evaluate/                              400
POST   /api/training/red-team/                              400
POST   /api/training/audit-decision/                        400
GET    /api/runs/{run}/exhibits/0/                          404
GET    /api/live/                                           200
GET    /api/live/{job}/                                     200
POST   /api/training/pretrain/                              400
POST   /api/training/flat/                                  400
GET    /api/ablations/                                      200
GET    /api/ablations/{ablation}/                           200
GET    /api/ablations/{ablation}/standing/                  200
GET    /api/ablations/{ablation}/report/                    200
POST   /api/ablations/{ablation}/stop/                      200
POST   /api/ablations/{ablation}/resume/                    200
GET    /api/improvements/                                   200
GET    /api/improvements/{improvement}/                     200
GET    /api/improvements/{improvement}/standing/            200
GET    /api/improvements/{improvement}/report/              200
POST   /api/improvements/{improvement}/stop/                200
POST   /api/improvements/{improvement}/resume/              400
POST   /api/improvements/{improvement}/conclude/            200
POST   /api/training/hierarchy/                             400
POST   /api/training/team/                                  400
POST   /api/training/tune/                                  400
"""

# The statuses are a stranger's, a signed-in rater's and an operator's.
FOR_OTHERS_TOO = """
GET    /                                        302 302 200
GET    /sign-in/                                200 200 200
POST   /sign-out/                               302 302 302
GET    /health/                                 200 200 200
GET    /ready/                                  200 200 200
GET    /admin/                                  302 403 200
GET    /api/schema/                             200 200 200
GET    /api/docs/                               200 200 200
GET    /join/{invitation_token}/                200 200 200
GET    /rate/                                   302 302 302
GET    /rate/{key}/                             401 302 302
POST   /rate/{key}/turn/                        401 401 401
GET    /rate/{key}/consent/                     401 200 200
GET    /rate/{key}/instructions/                401 200 200
GET    /rate/{key}/examples/0/                  401 200 200
GET    /rate/{key}/end/                         401 302 302
GET    /rate/video/somebody-elses/left/         404 404 404
"""


def rows(table: str, ids: dict[str, object]) -> list[tuple[str, str, list[int]]]:
    lines = map(str.split, filter(None, table.format_map(ids).splitlines()))
    return [(method, address, list(map(int, statuses))) for method, address, *statuses in lines]


def readable(ids: dict[str, object]) -> list[str]:
    """The addresses that an operator can simply open."""
    found = rows(FOR_OPERATORS, ids)
    return ["/", *(url for method, url, statuses in found if (method, statuses) == ("GET", [200]))]
